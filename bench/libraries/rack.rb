# frozen_string_literal: true

# Sends mock requests with queries, forms and cookies through a stack of middleware. No socket is opened.
# gem: rack
require "rack"
require_relative "support/job"

ECHO = lambda do |env|
  request = Rack::Request.new(env)
  response = Rack::Response.new([Rack::Utils.escape_html([request.url, request.params, request.cookies].inspect)])
  response.set_cookie("visits", value: request.cookies["visits"].to_i.succ.to_s, path: "/", httponly: true)
  response.finish
end

APP = Rack::Builder.app do
  use Rack::Lint
  use Rack::Head
  use Rack::ContentLength
  use Rack::ConditionalGet
  use Rack::ETag
  use Rack::ContentType, "text/html"
  map("/orders") { run ECHO }
  map("/admin") { run Rack::Auth::Basic.new(ECHO, "staff") { |name, _| name == "ada" } }
end

ORDERS = Sample.new.orders(150)

Job.run do
  client = Rack::MockRequest.new(APP)
  ORDERS.flat_map do |order|
    path = "/orders/#{order["id"]}?#{Rack::Utils.build_query(order.slice("city", "note"))}"
    first = client.get(path)
    [
      first, client.get(path, "HTTP_IF_NONE_MATCH" => first["ETag"]), client.get("/admin"), client.head("/absent"),
      client.post("/orders", params: {"order" => order}, "HTTP_COOKIE" => "visits=#{order["id"]}; theme=dark")
    ].map { [it.status, it.headers.to_a, it.body].inspect }
  end.join("\n")
end
