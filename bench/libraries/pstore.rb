# frozen_string_literal: true

# Keeps accounts in a file through transactions, some of which abort.
require "pstore"
require "tmpdir"
require_relative "support/job"

Account = Struct.new(:cents, :orders, :updated)
ORDERS = Sample.new.orders(200)

Job.run do
  Dir.mktmpdir do |folder|
    store = PStore.new("#{folder}/accounts.pstore")
    ORDERS.each do |order|
      store.transaction do
        account = store[order["customer"]] ||= Account.new(0, [])
        account.cents += order["items"].sum { it["cents"] }
        account.orders << order.slice("id", "city", "note")
        account.updated = Time.at(order["id"], in: "UTC")
        store.abort if order["status"] == "open"
      end
    end
    store.transaction(true) { store.keys.sort.map { "#{it}: #{store.fetch(it).inspect}\n" }.join }
  end
end
