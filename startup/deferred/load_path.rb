def $LOAD_PATH.resolve_feature_path(feature)
  path = Primitive.load_resolve_feature(feature) or return
  [path.end_with?(".so") ? :so : :rb, path]
end
