# frozen_string_literal: true

# Makes up the drivers' inputs. A seed always gives the same ones.
class Sample
  WORDS = %w[
    harbour lantern copper meadow signal winter orchard compass ledger thimble gravel saffron bridge kettle violet
    anchor ribbon timber candle market furnace pebble summit willow parcel engine cellar beacon marble quarry the of
    and with under beside quickly seldom carries measures follows repairs café naïve über
  ].freeze
  NAMES = ["Ada Marsh", "Björn Ek", "Chloé Roux", "Dev Rao", "Emi Sato", "Finn O'Hara", "Gita Nair", "Hugo Díaz"].freeze
  CITIES = %w[Lisbon Oslo Kyoto Nairobi Quito Perth Tallinn Montréal].freeze

  def initialize(seed = 1) = @random = Random.new(seed)

  def number(range) = @random.rand(range)
  def pick(choices) = choices[number(0...choices.size)]
  def word = pick(WORDS)
  def identifier = Array.new(2) { pick(WORDS.first(30)) }.join("_")
  def words(count) = Array.new(number(count)) { word }.join(" ")
  def title = words(2..4).capitalize
  def sentence = "#{words(6..14).capitalize}."
  def time = Time.utc(2024, 1, 1) + number(0..60_000_000)

  # A paragraph in which the block marks up some phrases.
  def paragraph
    Array.new(number(3..6)) { block_given? ? "#{words(3..6).capitalize} #{yield words(1..3)} #{words(2..6)}." : sentence }.join(" ")
  end

  def orders(count)
    Array.new(count) do |index|
      items = Array.new(number(1..5)) { {"name" => title, "quantity" => number(1..9), "cents" => number(99..9999)} }
      {
        "id" => 1000 + index, "customer" => pick(NAMES), "city" => pick(CITIES), "placed" => time.strftime("%F %T"),
        "status" => pick(%w[open paid shipped]), "note" => %(#{words(2..6)}, "#{word}" & <#{word}>), "items" => items
      }
    end
  end

  def ruby_source(classes)
    Array.new(classes) do |index|
      methods = Array.new(4) { ruby_method }.join("\n").gsub(/^(?=.)/, "  ")
      "# #{sentence}\nclass #{identifier.split("_").map(&:capitalize).join}#{index}\n  LIMIT = #{number(1..999)}\n" \
        "  attr_reader :#{identifier}\n\n#{methods}end\n"
    end.join("\n")
  end

  private

  def ruby_method
    body = Array.new(number(2..5)) do
      pick([
        %(items.each_with_index { |item, i| puts "\#{i}: \#{item.#{identifier}}" }),
        "@#{identifier} ||= {#{identifier}: #{number(1..99)}, scale: #{number(1..99)}.5}",
        "return nil if items.empty? || limit > LIMIT * #{number(2..9)}",
        "case items.first\n  when /\\A#{identifier}\\d+/ then :text\n  when 1..#{number(2..99)} then :small\n  end",
        "begin\n    #{identifier}(*items, limit: limit)\n  rescue IOError => error\n    warn error.message\n  end"
      ])
    end
    "# #{paragraph { "+#{it.split.first}+" }}\ndef #{identifier}(items, limit = #{number(1..50)})\n  #{body.join("\n  ")}\nend\n"
  end
end
