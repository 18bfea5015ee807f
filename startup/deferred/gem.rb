module Kernel
  # Naming Gem loads RubyGems, which replaces this method.
  private def gem(name, *requirements)
    ::Gem.name
    gem(name, *requirements)
  end
end
