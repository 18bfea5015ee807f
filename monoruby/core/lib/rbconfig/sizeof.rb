# frozen_string_literal: true

require "rbconfig"

# The sizes and ranges of C's types. Every supported platform is LP64.
module RbConfig
  SIZEOF = {
    "char" => 1, "short" => 2, "int" => 4, "long" => 8, "long long" => 8, "float" => 4, "double" => 8,
    "void*" => 8, "size_t" => 8, "ssize_t" => 8, "ptrdiff_t" => 8, "intptr_t" => 8, "time_t" => 8, "off_t" => 8,
    "int8_t" => 1, "int16_t" => 2, "int32_t" => 4, "int64_t" => 8,
    "uint8_t" => 1, "uint16_t" => 2, "uint32_t" => 4, "uint64_t" => 8,
  }.freeze

  limits = {"FIXNUM_MAX" => (1 << 62) - 1, "FIXNUM_MIN" => -(1 << 62), "SIZE_MAX" => (1 << 64) - 1}
  widths = {SHRT: 16, INT: 32, LONG: 64, LLONG: 64, INT8: 8, INT16: 16, INT32: 32, INT64: 64, INTMAX: 64, INTPTR: 64}
  widths.each do |name, bits|
    limits["#{name}_MAX"] = (1 << bits - 1) - 1
    limits["#{name}_MIN"] = -(1 << bits - 1)
    limits["U#{name}_MAX"] = (1 << bits) - 1
  end
  limits.update("SCHAR_MIN" => -128, "SCHAR_MAX" => 127, "UCHAR_MAX" => 255)
  limits["CHAR_MIN"], limits["CHAR_MAX"] = RUBY_PLATFORM.start_with?("aarch64") ? [0, 255] : [-128, 127]
  LIMITS = limits.freeze
end
