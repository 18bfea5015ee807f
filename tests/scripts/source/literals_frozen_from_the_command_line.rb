# flags: --enable=frozen-string-literal
p "text".frozen?, "text".equal?("text"), "#{1}".frozen?, eval("'evaluated'").frozen?
p eval("# frozen_string_literal: false\n'opted out'").frozen?
