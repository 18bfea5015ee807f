[%w[a a a], %w[éa é é], %w[héllo ^a-z é], %w[éé ^あ é], %w[abc ^a-z é], %w[abc x y], ["", "^a", "b"]].each do |text, from, to|
  p [text.dup.tr!(from, to), text.dup.tr_s!(from, to)]
end
p "aあいb".tr("^a", "é"), "aあいb".tr("^あ", "*"), "aあいb".tr_s("^あ", "*")
