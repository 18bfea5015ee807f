class Date
  # The layouts that each standard allows. A group is named for the field that it gives.
  module Standards
    weekday = "(?<wday>sun|mon|tue|wed|thu|fri|sat)"
    month = "(?<mon>jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)"
    clock = '(?<hour>\d\d):(?<min>\d\d):(?<sec>\d\d)'
    fraction = '(?:\.(?<sec_fraction>\d+))?'
    zone = '(?<zone>z|[-+]\d\d:\d\d)'
    iso_seconds = '(?<sec>\d\d)(?:[,.](?<sec_fraction>\d+))?'
    iso_zone = ->(separator) { "(?<zone>z|[-+]\\d\\d(?:#{separator}\\d\\d)?)?" }
    extended_time = "(?<hour>\\d\\d):(?<min>\\d\\d)(?::#{iso_seconds})?#{iso_zone[":"]}"
    basic_time = "(?<hour>\\d\\d)(?<min>\\d\\d)(?:#{iso_seconds})?#{iso_zone[""]}"
    extended_dates = [
      '(?<year>[-+]?\d{2,})-(?<mon>\d\d)?(?:-(?<mday>\d\d))?', '--(?<mon>\d\d)(?:-(?<mday>\d\d))?', '---(?<mday>\d\d)',
      '(?<year>[-+]?\d{2,})?-(?<yday>\d{3})', '(?<cwyear>\d{4}|\d\d)?-w(?<cweek>\d\d)-(?<cwday>\d)', '-w-(?<cwday>\d)'
    ]
    basic_dates = [
      '(?:(?<year>[-+]?(?:\d{4}|\d\d))|--)(?:(?<mon>\d\d)|-)(?<mday>\d\d)',
      '(?<year>[-+]?(?:\d{4}|\d\d))(?<yday>\d{3})',
      '(?<cwyear>\d{4}|\d\d)w(?<cweek>\d\d)(?<cwday>\d)', '-w(?:(?<cweek>\d\d)|-)(?<cwday>\d)'
    ]

    ISO8601 = [
      "(?:#{extended_dates.join("|")})(?:t#{extended_time})?", "(?:#{basic_dates.join("|")})(?:t?#{basic_time})?",
      extended_time, '(?<hour>\d\d)(?<min>\d\d)' "(?:#{iso_seconds}#{iso_zone[""]})?"
    ].freeze
    RFC3339 = ["(?<year>-?\\d{4})-(?<mon>\\d\\d)-(?<mday>\\d\\d)[t\\s]#{clock}#{fraction}#{zone}"].freeze
    XMLSCHEMA = [
      "(?<year>-?\\d{4,})(?:-(?<mon>\\d\\d)(?:-(?<mday>\\d\\d))?)?(?:t#{clock}#{fraction})?#{zone}?",
      "#{clock}#{fraction}#{zone}?", "--(?:(?<mon>\\d\\d)(?:-(?<mday>\\d\\d))?|-(?<mday>\\d\\d))#{zone}?"
    ].freeze
    RFC2822 = [
      "(?:#{weekday}\\s*,\\s+)?(?<mday>\\d\\d?)\\s+#{month}\\s+(?<year>-?\\d{2,})\\s+" \
      '(?<hour>\d\d):(?<min>\d\d)(?::(?<sec>\d\d))?\s*(?<zone>[-+]\d{4}|ut|gmt|[ecmp][sd]t|[a-ik-z])'
    ].freeze
    HTTPDATE = [
      "#{weekday}\\s*,\\s+(?<mday>\\d\\d)\\s+#{month}\\s+(?<year>-?\\d{4})\\s+#{clock}\\s+(?<zone>gmt)",
      "(?<wday>(?:sun|mon|tues|wednes|thurs|fri|satur)day)\\s*,\\s+(?<mday>\\d\\d)\\s*-\\s*#{month}\\s*-\\s*" \
      "(?<year>\\d\\d)\\s+#{clock}\\s+(?<zone>gmt)",
      "#{weekday}\\s+#{month}\\s+(?<mday>\\d\\d?)\\s+#{clock}\\s+(?<year>\\d{4})"
    ].freeze
    JISX0301 = [
      '(?<era>[mtshr]?)(?<year>\d\d)\.(?<mon>\d\d)\.(?<mday>\d\d)(?:t(?:(?<hour>\d\d):(?<min>\d\d)' \
      '(?::(?<sec>\d\d)(?:[,.](?<sec_fraction>\d*))?)?(?<zone>z|[-+]\d\d(?::?\d\d)?)?)?)?', *ISO8601
    ].freeze

    # Most programs use one layout at most, so each is compiled when it is first tried.
    PATTERNS = Hash.new { |patterns, layout| patterns[layout] = /\A\s*#{layout}\s*\z/i }.compare_by_identity

    class << self
      # A year of under four digits is in the 1900s from `pivot` on, and in the 2000s before it.
      def fields(string, limit, layouts, pivot)
        return {} if string.nil?

        string = Fields.text(string, limit)
        texts = nil
        layouts.any? { texts = Primitive.date_named_captures(PATTERNS[it], string) }
        texts ? convert(texts, pivot) : {}
      end

      def convert(texts, pivot)
        era = texts.delete(:era)
        fields = {}
        texts.each { |name, text| fields[name] = value(name, text, era ? nil : pivot) }
        fields[:year] += era_base(era.empty? ? "H" : era) if era
        fields[:offset] = Primitive.date_zone_offset(fields[:zone]) if fields[:zone]
        fields
      end

      def value(name, text, pivot)
        case name
        when :year, :cwyear then pivot && text.size < 4 ? Fields.full_year(text.to_i, pivot) : text.to_i
        when :mon then text.size == 3 ? Fields.month_number(text) : text.to_i
        when :wday then Fields.weekday_number(text)
        when :sec_fraction then Fields.fraction(text)
        when :zone then text
        else text.to_i
        end
      end

      def era_base(initial) = ERAS.assoc(initial.upcase).last
    end
  end
  private_constant :Standards
end
