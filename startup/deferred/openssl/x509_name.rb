module OpenSSL
  module X509
    # A distinguished name: a list of attributes, each with a value and an ASN.1 string type.
    class Name
      include Comparable

      COMPAT, RFC2253 = 0, 0x1110317
      DEFAULT_OBJECT_TYPE = ASN1::UTF8STRING
      OBJECT_TYPE_TEMPLATE = Hash.new(DEFAULT_OBJECT_TYPE).update(
        %w[C countryName serialNumber dnQualifier].to_h { [it, ASN1::PRINTABLESTRING] },
        %w[DC domainComponent emailAddress].to_h { [it, ASN1::IA5STRING] }
      ).freeze

      SHORT_NAMES = [
        %w[CN commonName 2.5.4.3], %w[SN surname 2.5.4.4], %w[serialNumber 2.5.4.5], %w[C countryName 2.5.4.6],
        %w[L localityName 2.5.4.7], %w[ST stateOrProvinceName 2.5.4.8], %w[street streetAddress 2.5.4.9],
        %w[O organizationName 2.5.4.10], %w[OU organizationalUnitName 2.5.4.11], %w[title 2.5.4.12],
        %w[description 2.5.4.13], %w[postalCode 2.5.4.17], %w[GN givenName 2.5.4.42], %w[initials 2.5.4.43],
        %w[dnQualifier 2.5.4.46], %w[pseudonym 2.5.4.65], %w[emailAddress 1.2.840.113549.1.9.1],
        %w[UID userId 0.9.2342.19200300.100.1.1], %w[DC domainComponent 0.9.2342.19200300.100.1.25]
      ].flat_map { it.product(it.first(1)) }.to_h
      private_constant :SHORT_NAMES

      def initialize(entries = [], template = nil)
        raise NotImplementedError, "monoruby's OpenSSL cannot read DER" unless Primitive.is_a(entries, Array)
        @entries = []
        entries.each { |key, value, type| add_entry(key, value, type || template&.[](key)) }
      end

      def add_entry(key, value, type = nil, loc: -1)
        key, value = Primitive.to_str(key), Primitive.to_str(value)
        short = SHORT_NAMES[key] || key[/\A[0-2](\.\d+)+\z/]
        raise NameError, "X509_NAME_add_entry_by_txt: invalid field name (name=#{key})" unless short
        @entries.insert(loc.between?(0, @entries.size) ? loc : -1, [short, value.b, type || OBJECT_TYPE_TEMPLATE[key]])
        self
      end

      def to_a = @entries.map { |key, value, type| [key.b, value.dup, type] }

      def to_s(format = nil)
        return @entries.map { |key, value| "/#{key}=#{__escape(value.gsub(/[\/+]/) { "\\#{it}" }, "\\x")}" }.join.b unless format
        raise NotImplementedError, "monoruby's OpenSSL prints a name only plainly or as RFC2253" unless format == RFC2253
        __escape(to_utf8.b, "\\")
      end

      def to_utf8
        parts = @entries.reverse.map { |key, value| "#{key}=#{value.gsub(/[,+"\\<>;]|\A[# ]| \z/) { "\\#{it}" }}" }
        parts.join(",").force_encoding(Encoding::UTF_8)
      end

      def inspect = "#<#{Primitive.class_of(self)} #{to_utf8}>"
      def to_der = raise(NotImplementedError, "monoruby's OpenSSL cannot write DER")

      def cmp(other) = (__canonical <=> other.__canonical if Primitive.is_a(other, Name))
      alias <=> cmp
      def eql?(other) = cmp(other) == 0
      def hash = __canonical.hash

      # Names compare without regard to ASCII case or runs of spaces.
      def __canonical = @entries.map { |key, value| [key, value.split.join(" ").downcase] }

      private

      def initialize_copy(_original) = @entries = @entries.dup
      def __escape(bytes, prefix) = bytes.gsub(/[^ -~]/n) { format("%s%02X", prefix, it.ord) }
    end
  end
end
