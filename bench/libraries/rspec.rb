# frozen_string_literal: true

# Defines and runs example groups with matchers, doubles, hooks and shared examples, some of which fail.
# gem: rspec
require "rspec"
require "stringio"
require_relative "support/job"

class Checkout
  def initialize(gateway) = @gateway = gateway
  def total(order) = order["items"].sum { it["quantity"] * it["cents"] }
  def pay(order) = order["status"] == "open" ? @gateway.charge(total(order), note: order["note"]) : raise("settled")
end

RSpec.shared_examples "an order" do
  it { is_expected.to include("id" => be > 0, "items" => all(have_key("cents"))) }
  it { expect(subject["placed"]).to match(/\A\d{4}-/).and end_with(subject["placed"][-2..]) }
end

def describe_order(order)
  RSpec.describe Checkout, "with order #{order["id"]}" do
    subject { order }
    let(:gateway) { double("gateway", charge: :accepted) }
    let(:checkout) { described_class.new(gateway) }
    before { @log = [] }

    it_behaves_like "an order"
    it("stays under the limit") { expect(checkout.total(order)).to be_between(1, 130_000) }
    it("logs") { expect { @log << order }.to change(@log, :size).by(1) }

    if order["status"] == "open"
      it "charges once" do
        checkout.pay(order)
        expect(gateway).to have_received(:charge).with(Integer, hash_including(:note)).once
      end
    else
      it("refuses to charge") { expect { checkout.pay(order) }.to raise_error(RuntimeError, /settled/) }
    end
  end
end

ORDERS = Sample.new.orders(50)
OUTPUT = StringIO.new
RSpec.configure do |config|
  config.output_stream = OUTPUT
  config.backtrace_exclusion_patterns << %r{/gems/|support/job|<main>|Array#|Integer#}
end

Job.run do
  OUTPUT.string = +""
  RSpec.clear_examples
  RSpec.configuration.formatter = :documentation
  ORDERS.each { describe_order(it) }
  RSpec::Core::Runner.new(nil).run_specs(RSpec.world.ordered_example_groups)
  OUTPUT.string.sub(/^Finished in .*/, "")
end
