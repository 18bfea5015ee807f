# frozen_string_literal: true

# Logs a day of requests at several levels, to memory and to files that rotate.
require "logger"
require "stringio"
require "tmpdir"
require_relative "support/job"

ORDERS = Sample.new.orders(2000)

# The standard format, with the clock and the process id held still.
class SteadyFormatter < Logger::Formatter
  def call(severity, _time, program, message) = super(severity, Time.utc(2024, 5, 6), program, message).sub(/#\d+/, "#1")
end

def log_orders(logger)
  ORDERS.each do |order|
    logger.debug { "loading #{order.inspect}" }
    logger.info("shop") { "order #{order["id"]} from #{order["customer"]}" }
    logger.with_level(:debug) { logger.debug(order["items"].first) } if order["status"] == "open"
    logger.error(ArgumentError.new(order["note"])) if order["items"].size == 5
  end
  logger.close
end

Job.run do
  memory = StringIO.new
  log_orders(Logger.new(memory, level: :info, formatter: SteadyFormatter.new))
  Dir.mktmpdir do |folder|
    log_orders(Logger.new("#{folder}/shop.log", 3, 100_000, level: "INFO", formatter: SteadyFormatter.new))
    memory.string + Dir.children(folder).sort.join(" ")
  end
end
