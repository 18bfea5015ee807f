Warning[:experimental] = false
def show = p((yield rescue $!))

text = +"hello"
IO::Buffer.for(text) do |buffer|
  show { text << "!" }
  show { text.clear }
  show { text.force_encoding("BINARY") }
  show { 50.times { text.setbyte(0, 65) } }
  show { [text.dup << "!", text.clone << "?", text.frozen?, (+text).equal?(text)] }
  buffer.set_string("J")
end
show { text << "!" }
show { IO::Buffer.for(text) { raise "left early" } }
show { text << "!" }

def change(text) = text.setbyte(0, 66)
100.times { change(text) }
IO::Buffer.for(text) { show { change(text) } }
