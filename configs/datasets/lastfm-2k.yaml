description: Last.fm 2K (Cantador et al., HetRec 2011); non-commercial use only
source: Unpack hetrec2011-lastfm-2k.zip from https://grouplens.org/datasets/hetrec-2011/ into data/lastfm-2k/.
ratings: {path: lastfm-2k/user_artists.dat, user: userID, item: artistID}
interactions: {count: weight}
items: {path: lastfm-2k/artists.dat, key: id, columns: {name: text}}
lookups:
  - path: lastfm-2k/user_friends.dat
    key: userID
    join_on: user
    columns: {friends: {type: text, from: friendID, aggregate: list}}
  # The same users gave the tags, so they may give some test rows away.
  - path: lastfm-2k/user_taggedartists.dat
    key: artistID
    join_on: item
    columns: {tags: {type: text, from: tagID, aggregate: list}}
