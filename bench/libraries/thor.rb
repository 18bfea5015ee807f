# frozen_string_literal: true

# Dispatches command lines to a tool with options, a subcommand, tables and help.
# gem: thor
require "stringio"
require "thor"
require_relative "support/job"

ENV["THOR_COLUMNS"] = "80"
ORDERS = Sample.new.orders(40)

class Stock < Thor
  desc "add NAME...", "Add items"
  option :counts, type: :hash, default: {}
  def add(*names) = say_status(:added, "#{names.join(", ")} #{options[:counts].to_a}")
end

class Shop < Thor
  def self.exit_on_failure? = false
  def self.basename = "shop"

  check_unknown_options!
  class_option :verbose, type: :boolean, aliases: "-v"

  desc "list [CITY]", "List orders"
  long_desc Sample.new.paragraph
  option :limit, type: :numeric, default: 5
  option :status, enum: %w[open paid shipped]
  def list(city = nil)
    orders = ORDERS.select { [nil, it["city"]].include?(city) && [nil, it["status"]].include?(options[:status]) }
    print_table(orders.first(options[:limit]).map { it.values_at("id", "customer", options.verbose? ? "note" : "city") })
  end

  desc "stock COMMAND", "Manage the stock"
  subcommand "stock", Stock
end

sample = Sample.new
LINES = Array.new(400) do
  sample.pick([
    "list #{sample.pick(Sample::CITIES)} -v", "list --limit=#{sample.number(1..9)} --status paid", "help", "help list",
    "stock add #{sample.identifier} --counts a:1 b:2", "list --status lost", "list a b", "lst"
  ]).split
end

Job.run do
  $stdout = $stderr = output = StringIO.new
  LINES.each { Shop.start(it.dup) }
  output.string
ensure
  $stdout, $stderr = STDOUT, STDERR
end
