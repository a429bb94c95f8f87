data: {extends: lastfm-2k, interactions: {count: weight, core: 5}}
features:
  user-id: {type: id, of: user}
  item-id: {type: id, of: item}
  friends: {type: text, column: friends, max_terms: 2000, stop_words: null}
  tags: {type: text, column: tags, max_terms: 5000, stop_words: null}
  name: {type: text, column: name, max_terms: 5000}
feature_sets:
  all: [user-id, item-id, friends, tags, name]
algorithms: [probe, lightgbm-ranker]
