# frozen_string_literal: true

# Reports on orders with inflections, time zones, durations, callbacks, a cache, notifications and JSON.
# gem: activesupport
require "logger"
require "active_support"
require "active_support/all"
require_relative "support/job"

class Report
  include ActiveSupport::Callbacks
  include ActiveSupport::NumberHelper

  class_attribute :zone, default: "Europe/Lisbon"
  define_callbacks :render
  set_callback(:render, :before, if: -> { @order[:status].inquiry.open? }) { @lines << "UNPAID" }
  delegate :dig, to: :@order

  def initialize(order) = (@order, @lines = order.with_indifferent_access, [])

  def render(cache)
    run_callbacks(:render) do
      placed = dig(:placed).in_time_zone(zone)
      @lines << [placed.iso8601, (placed + 1.month + 3.days).end_of_week.to_date, 90.minutes.since(placed).utc].to_sentence
      @lines << dig(:items).map { "#{it[:quantity].ordinalize} #{it[:name].parameterize.underscore.pluralize.camelize}" }
      @lines << number_to_currency(dig(:items).sum { it[:cents] } / 100.to_d) << dig(:note).truncate(24).titleize
      @lines << cache.fetch([:city, dig(:city)]) { @order.slice(:city, :id).to_query }
    end
    {lines: @lines, order: @order.except(:items).deep_transform_keys(&:upcase)}.to_json
  end
end

ORDERS = Sample.new.orders(120)

Job.run do
  cache, events = ActiveSupport::Cache::MemoryStore.new, []
  ActiveSupport::Notifications.subscribed(->(*, payload) { events << payload[:id] }, "render.report") do
    ORDERS.map { |order| ActiveSupport::Notifications.instrument("render.report", id: order["id"]) { Report.new(order).render(cache) } }
  end.push(events.in_groups_of(7).inspect).join("\n")
end
