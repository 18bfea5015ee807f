# frozen_string_literal: true

# Sends mock requests to an application with routes, filters, templates and error pages. No socket is opened.
# gem: sinatra
require "json"
require "sinatra/base"
require_relative "support/job"

ORDERS = Sample.new.orders(100).to_h { [it["id"].to_s, it] }

class Shop < Sinatra::Base
  set :environment, :production
  template(:layout) { "<title><%= @title %></title><%= yield %>" }
  template(:order) { "<% order['items'].each do |item| %><li><%= h item['name'] %></li><% end %>" }

  helpers do
    def h(text) = Rack::Utils.escape_html(text)
    def order = ORDERS.fetch(params[:id]) { halt 404 }
  end

  before { @title = request.path_info }
  after { headers "X-Shop" => "1" }
  not_found { "nothing at #{h request.path}" }

  get("/orders/:id.json", provides: :json) { JSON.generate(order) }
  get("/orders/:id") { erb :order }
  get("/files/*.*") { |name, type| "#{name} as #{type}" }
  post("/orders/:id/notes") { redirect to("/orders/#{order["id"]}?length=#{params[:note].size}"), 303 }
end

Job.run do
  client = Rack::MockRequest.new(Shop)
  ORDERS.flat_map do |id, order|
    [
      client.get("/orders/#{id}"), client.get("/orders/#{id}.json"), client.get("/orders/0"), client.get("/files/a/#{id}.pdf"),
      client.post("/orders/#{id}/notes", params: order.slice("note"))
    ].map { [it.status, it.headers.to_a, it.body].inspect }
  end.join("\n")
end
