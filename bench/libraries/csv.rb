# frozen_string_literal: true

# Exports orders, reads them back with headers and converters, and writes a summary.
require "csv"
require_relative "support/job"

ORDERS = Sample.new.orders(800)

Job.run do
  export = CSV.generate(headers: ["Order Id", "Customer", "City", "Note", "Item", "Quantity", "Price"], write_headers: true) do |csv|
    ORDERS.each do |order|
      order["items"].each do |item|
        csv << [*order.values_at("id", "customer", "city", "note"), item["name"], item["quantity"], item["cents"] / 100.0]
      end
    end
  end
  table = CSV.parse(export, headers: true, header_converters: :symbol, converters: :numeric)
  totals = table.group_by { it.values_at(:city, :customer) }.sort.map do |key, rows|
    CSV.generate_line([*key, rows.sum { it[:quantity] * it[:price] }.round(2)], col_sep: ";", force_quotes: true)
  end
  table.delete(:note)
  export + totals.join + table.to_csv(col_sep: "\t")
end
