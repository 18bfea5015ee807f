# encoding: iso-8859-1
class Café
  def crème = "brûlée"
end
text = Café.new.crème
p __ENCODING__, text.encode("UTF-8"), text.upcase.bytes, text[/û./].bytes, :é.encoding, "\u00e9".encoding
p Café.name.encoding, Café.name.bytes, Café.to_s.bytes, Object.const_get(Café.name) == Café
