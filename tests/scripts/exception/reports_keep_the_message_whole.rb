# status: 1
latin = RuntimeError.new("caf\xe9".dup.force_encoding("ISO-8859-1"))
p latin.detailed_message.encoding, latin.detailed_message.bytes.first(5), RuntimeError.new("\xff").detailed_message

error = RuntimeError.new("first\nsecond\n")
error.set_backtrace(["here", "there"])
p error.full_message(highlight: false)

$DEBUG = true
raise "reported although rescued" rescue nil
$DEBUG = false

at_exit { raise "in a hook" }
raise "shown once, as a cause"
