# frozen_string_literal: true

# Builds an XML document of orders, parses it again, queries it with XPath and prints it indented.
require "rexml/document"
require_relative "support/job"

ORDERS = Sample.new.orders(120)

def build
  document = REXML::Document.new("<?xml version='1.0' encoding='UTF-8'?><orders xmlns:shop='urn:shop'/>")
  ORDERS.each do |order|
    element = document.root.add_element("order", order.slice("id", "status", "city").transform_values(&:to_s))
    element << REXML::Comment.new(order["placed"])
    element.add_element("shop:note").text = order["note"]
    order["items"].each { element.add_element("item", "cents" => it["cents"].to_s).text = it["name"] }
  end
  document.to_s
end

Job.run do
  document = REXML::Document.new(build)
  answers = [
    REXML::XPath.match(document, "//order[@status='paid']/item[@cents > 5000]").map(&:text),
    REXML::XPath.first(document, "sum(/orders/order[@city='Oslo']/item/@cents)"),
    document.get_elements("/orders/order[count(item) = 1]/shop:note").map(&:text)
  ]
  document.delete_element("//order[last()]")
  answers.inspect.tap { document.write(it, 2) }
end
