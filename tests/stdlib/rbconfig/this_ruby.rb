p File.identical?(RbConfig.ruby, "/proc/self/exe"), Gem.ruby == RbConfig.ruby
p File.file?("#{RbConfig::CONFIG["rubylibdir"]}/fileutils.rb"), RbConfig::CONFIG.values.none?(&:frozen?)
p $LOAD_PATH.include?(RbConfig::CONFIG["sitelibdir"]), $LOAD_PATH[Gem.load_path_insert_index] == RbConfig::CONFIG["sitelibdir"]
p %w[pp etc absent].map { $LOAD_PATH.resolve_feature_path(it)&.then { |kind, path| [kind, File.basename(path)] } }
p Gem.user_dir.end_with?("/ruby/4.0.0")
