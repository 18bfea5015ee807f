# frozen_string_literal: true

# Parses a shop's template and renders it for pages of orders.
# gem: liquid
require "liquid"
require_relative "support/job"

TEMPLATE = <<~LIQUID
  {% assign paid = orders | where: "status", "paid" %}<h1>{{ paid.size }} of {{ orders | size }} paid</h1>
  {% for order in orders -%}
    <div class="{% cycle 'odd', 'even' %}">{{ forloop.index }}. {{ order.customer | upcase | escape }}
    {% case order.status %}{% when "open" %}due{% when "paid", "shipped" %}{{ order.placed | date: "%b %-d, %Y" }}{% endcase %}
    {% assign total = 0 -%}
    {% for item in order.items limit: 4 -%}
      {% assign total = item.cents | times: item.quantity | plus: total -%}
      <li>{{ item.name | truncatewords: 2 }}{% if item.quantity > 1 and item.cents < 5000 %} x{{ item.quantity }}{% endif %}</li>
    {% endfor -%}
    {% capture link %}/find?q={{ order.note | url_encode }}{% endcapture -%}
    <a href="{{ link }}">{{ total | divided_by: 100.0 | round: 2 }}</a></div>
  {% endfor %}{{ orders | map: "city" | uniq | sort | join: ", " }}
LIQUID
PAGES = Sample.new.orders(400).each_slice(20).to_a

Job.run { PAGES.map { Liquid::Template.parse(TEMPLATE, error_mode: :strict).render!("orders" => it) }.join }
