# frozen_string_literal: true

# Runs a suite of tests and specs, some of which fail, and reports on it.
require "minitest"
require "minitest/spec"
require "stringio"
require_relative "support/job"

Sample.new.orders(150).each do |order|
  describe "order #{order["id"]}" do
    let(:items) { order["items"].map(&:dup) }
    let(:total) { items.sum { it["quantity"] * it["cents"] } }

    it("has a positive total") { _(total).must_be :>, 0 }
    it("names its customer") { assert_match(/\A\p{Upper}\p{Lower}+ /, order["customer"]) }
    it("has a known status") { assert_includes %w[open paid], order["status"] }
    it("copies its items") { assert_equal order["items"], items }
    it("averages its prices") { assert_in_delta total.fdiv(items.size), total / items.size, 0.6 }
    it("has no discount") { assert_raises(KeyError) { order.fetch("discount") } }
    it("prints its city") { assert_output("#{order["city"]}\n") { puts order["city"] } }
    it("ships abroad") { order["city"] == "Oslo" ? skip("not yet") : refute_empty(order["city"]) }
  end
end

Job.run do
  output = StringIO.new
  reporter = Minitest::CompositeReporter.new(Minitest::ProgressReporter.new(output), Minitest::SummaryReporter.new(output))
  Minitest.seed = 1
  reporter.start
  Minitest::Runnable.runnables.each { it.run_suite(reporter, {}) }
  reporter.report
  output.string.sub(/^Finished in .*/, "").gsub(/\[\S*minitest.rb/, "[minitest.rb")
end
