def labels = caller_locations(2, 2).map(&:label)
30.times { (1..2).map { labels } }
p (1..2).map { labels }.first, ("a".."a").map { caller_locations.map(&:label).grep(/map/) }
p [1, 2].inject { labels }, [1].each_with_index { break labels }
