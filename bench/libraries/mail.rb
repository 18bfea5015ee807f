# frozen_string_literal: true

# Composes multipart messages with attachments, encodes them, and parses them again. Nothing is sent.
# gem: mail
require "mail"
require_relative "support/job"

sample = Sample.new
LETTERS = sample.orders(25).map { [it, sample.paragraph] }

def compose(order, text)
  message = Mail.new(from: "Shop <shop@example.com>", to: "#{order["customer"]} <c#{order["id"]}@example.org>")
  message.subject = "Order #{order["id"]}: #{order["note"]} ✓"
  message.date = "#{order["placed"]} +0100"
  message.message_id = "<#{order["id"]}@example.com>"
  message.charset = "UTF-8"
  message.add_part(Mail::Part.new(content_type: "text/plain; charset=UTF-8", body: text))
  message.attachments["reçu.bin"] = {mime_type: "application/octet-stream", content: Random.new(order["id"]).bytes(2000)}
  message.parts.each_with_index { |part, index| part.content_id = "<#{index}@example.com>" }
  message.encoded.gsub(message.boundary, "part-#{order["id"]}")
end

Job.run do
  LETTERS.map do |order, text|
    encoded = compose(order, text)
    read = Mail.read_from_string(encoded)
    attachment = read.attachments.first
    [encoded, read.subject, read[:to].display_names, read.date.iso8601, read.text_part.decoded, attachment.filename, attachment.decoded.sum]
  end.join("\n")
end
