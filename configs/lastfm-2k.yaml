# yaml-language-server: $schema=featquant.schema.json
description: What friends, tags and names add to ranking artists
data: lastfm-2k
splits: [k-fold, new-users, new-items]
features:
  user-id: {type: id, of: user}
  item-id: {type: id, of: item}
  friends: {type: text, column: friends, max_terms: 2000, stop_words: null}
  tags: {type: text, column: tags, max_terms: 5000, stop_words: null}
  name: {type: text, column: name, max_terms: 5000}
feature_sets:
  ids: &ids [user-id, item-id]
  all: [*ids, friends, tags, name]
algorithms: [popular, probe]
