# Allocation and collection: each insertion into an immutable search tree copies a path, and some versions live long.
class Node
  attr_reader :key, :left, :right

  def initialize(key, left, right)
    @key = key
    @left = left
    @right = right
  end
end

def insert(node, key)
  return Node.new(key, nil, nil) unless node

  if key < node.key
    Node.new(node.key, insert(node.left, key), node.right)
  elsif key > node.key
    Node.new(node.key, node.left, insert(node.right, key))
  else
    node
  end
end

def count(node) = node ? count(node.left) + 1 + count(node.right) : 0
def height(node) = node ? [height(node.left), height(node.right)].max + 1 : 0

seed = 42
kept = []
12.times do
  tree = nil
  50_000.times do |turn|
    seed = (seed * 48_271) % 2_147_483_647
    tree = insert(tree, seed % 1_000_000)
    kept << tree if turn % 10_000 == 9_999
  end
  kept = kept.last(15)
end
puts "nodes: #{kept.sum { |tree| count(tree) }}", "tallest: #{kept.map { |tree| height(tree) }.max}"
