# frozen_string_literal: true

# Compiles and renders an invoice page for each order.
require "erb"
require_relative "support/job"

TEMPLATE = <<~'HTML'
  <%# One invoice. -%>
  <h1>Invoice <%= order["id"] %> for <%= h order["customer"] %></h1>
  <a href="/cities/<%= u order["city"] %>"><%= h order["note"] %></a>
  <table>
  <% order["items"].each_with_index do |item, row| -%>
    <tr class="<%= row.even? ? "even" : "odd" %>">
      <td><%= h item["name"] %></td><td><%= item["quantity"] %></td><td><%= money item["cents"] %></td>
    </tr>
  <% end -%>
  </table>
  <% if order["status"] == "open" -%>
  <p>Due: <%= money order["items"].sum { it["quantity"] * it["cents"] } %> (100<%% of it)</p>
  <% end -%>
HTML

class Page
  include ERB::Util

  ERB.new(TEMPLATE, trim_mode: "-").def_method(self, "render(order)")

  def money(cents) = format("%d.%02d", *cents.divmod(100))
  def compile_and_render(order) = ERB.new(TEMPLATE, trim_mode: "-").result(binding)
end

ORDERS = Sample.new.orders(3000)

Job.run do
  page = Page.new
  (ORDERS.map { page.render(it) } + ORDERS.first(60).map { page.compile_and_render(it) }).join
end
