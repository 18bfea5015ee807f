# frozen_string_literal: true

# Parses Ruby source to a tree, and rewrites the source from the tree.
# gem: parser
require "parser/ruby31"
require_relative "support/job"

SOURCE = Sample.new.ruby_source(20)

class Renamer < Parser::TreeRewriter
  def on_lvar(node) = (replace(node.location.name, "things") if node.children.first == :items)
  def on_arg(node) = on_lvar(node)
end

Job.run do
  buffer = Parser::Source::Buffer.new("shop.rb", source: SOURCE)
  tree, comments = Parser::Ruby31.new.parse_with_comments(buffer)
  documented = Parser::Source::Comment.associate(tree, comments).keys.map { it.location.line }
  [tree.to_sexp, documented.inspect, Renamer.new.rewrite(buffer, tree)].join("\n")
end
