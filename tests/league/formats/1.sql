BEGIN TRANSACTION;
CREATE TABLE activities (
	entry INTEGER NOT NULL, 
	id TEXT NOT NULL, 
	player INTEGER, 
	body TEXT NOT NULL, 
	fingerprint TEXT NOT NULL, 
	struck BOOLEAN NOT NULL, 
	PRIMARY KEY (entry)
);
INSERT INTO "activities" VALUES(7,'a1',1,'{"correct":true,"item":"q","seconds":5.0,"time":"2026-03-01T12:00:00+00:00"}','62ad48a16bdcdf4dcb06445a',0);
CREATE TABLE boards (
	name TEXT NOT NULL, 
	rules TEXT NOT NULL, 
	PRIMARY KEY (name)
);
INSERT INTO "boards" VALUES('quiz','{"name": "points", "rules": {"format": 1, "system": "points", "description": "A points race: 100 for a right answer, a speed bonus, first attempts only, streaks.", "timezone": "UTC", "week_starts": "monday", "banned": [], "correct": 100, "wrong": 0, "bonus": 50, "bonus_seconds": 10, "once_per_item": true}}');
CREATE TABLE elokit_version (
	version_num VARCHAR(32) NOT NULL, 
	CONSTRAINT elokit_version_pkc PRIMARY KEY (version_num)
);
INSERT INTO "elokit_version" VALUES('1');
CREATE TABLE games (
	number INTEGER NOT NULL, 
	id TEXT NOT NULL, 
	at DOUBLE NOT NULL, 
	time DOUBLE, 
	body TEXT NOT NULL, 
	fingerprint TEXT NOT NULL, 
	void BOOLEAN NOT NULL, 
	PRIMARY KEY (number)
);
INSERT INTO "games" VALUES(1,'g0',1772323200.0,1772323200.0,'{"sides":[{"place":1,"players":[1]},{"place":2,"players":[2]}]}','d7af58712f731dcb1be21c23',1);
INSERT INTO "games" VALUES(2,'g1',1772323200.0,1772323200.0,'{"sides":[{"place":1,"players":[2]},{"place":2,"players":[3]}]}','72d2bcbde856e09fd12c0957',0);
INSERT INTO "games" VALUES(3,'g2',1772323200.0,1772323200.0,'{"sides":[{"place":1,"players":[3]},{"place":2,"players":[1]}]}','407fbb80aa048dd09e7d7c4d',0);
CREATE TABLE head (
	id INTEGER NOT NULL, 
	entries INTEGER NOT NULL, 
	last_player INTEGER NOT NULL, 
	last_game INTEGER NOT NULL, 
	games INTEGER NOT NULL, 
	latest DOUBLE, 
	rules TEXT NOT NULL, 
	settings TEXT NOT NULL, 
	engine TEXT NOT NULL, 
	pool_label TEXT NOT NULL, 
	PRIMARY KEY (id)
);
INSERT INTO "head" VALUES(1,7,3,3,2,1772323200.0,'{"name": "elo", "rules": {"format": 1, "system": "elo", "description": "Classic Elo: start 1500, K 32, no rounding and no floor.", "start": 1000, "provisional_games": 10, "inactive_days": "none", "unrated": [], "tiers": {}, "k": 32, "scale": 400, "home": 0, "cap": "none", "rounded": false, "floor": "none", "earned_floor": "none", "margin": "none", "reversion": 0, "mean": "none", "performance_games": 0, "k_decay": 0, "k_offset": 5, "shootout_win": 0.5, "shootout_loss": 0.5, "pool_weight": "none", "visible": false, "visible_margin": 25, "k_under_games": {}, "k_from_rating": {}, "matches": []}}','{}','0.1.0 rating deviation games wins draws losses peak last_played earlier_rating established k floor season performance visible duels sampled_draws sampled_closeness','pool');
CREATE TABLE log (
	number INTEGER NOT NULL, 
	time DOUBLE NOT NULL, 
	author TEXT NOT NULL, 
	action TEXT NOT NULL, 
	subject TEXT, 
	player INTEGER, 
	body TEXT NOT NULL, 
	PRIMARY KEY (number)
);
INSERT INTO "log" VALUES(1,1.79818495170381450649e+09,'','rules',NULL,NULL,'{"name": "elo", "rules": {"format": 1, "system": "elo", "description": "Classic Elo: start 1500, K 32, no rounding and no floor.", "start": 1000, "provisional_games": 10, "inactive_days": "none", "unrated": [], "tiers": {}, "k": 32, "scale": 400, "home": 0, "cap": "none", "rounded": false, "floor": "none", "earned_floor": "none", "margin": "none", "reversion": 0, "mean": "none", "performance_games": 0, "k_decay": 0, "k_offset": 5, "shootout_win": 0.5, "shootout_loss": 0.5, "pool_weight": "none", "visible": false, "visible_margin": 25, "k_under_games": {}, "k_from_rating": {}, "matches": []}}');
INSERT INTO "log" VALUES(2,1.79818495170998263361e+09,'','game','g0',NULL,'{"number": 1, "at": 1772323200.0, "time": 1772323200.0, "game": {"sides": [{"players": [1], "place": 1}, {"players": [2], "place": 2}]}, "fingerprint": "d7af58712f731dcb1be21c23"}');
INSERT INTO "log" VALUES(3,1.79818495170998263361e+09,'','game','g1',NULL,'{"number": 2, "at": 1772323200.0, "time": 1772323200.0, "game": {"sides": [{"players": [2], "place": 1}, {"players": [3], "place": 2}]}, "fingerprint": "72d2bcbde856e09fd12c0957"}');
INSERT INTO "log" VALUES(4,1.79818495170998263361e+09,'','game','g2',NULL,'{"number": 3, "at": 1772323200.0, "time": 1772323200.0, "game": {"sides": [{"players": [3], "place": 1}, {"players": [1], "place": 2}]}, "fingerprint": "407fbb80aa048dd09e7d7c4d"}');
INSERT INTO "log" VALUES(5,1.79818495171415925022e+09,'','void','g0',NULL,'{}');
INSERT INTO "log" VALUES(6,1.79818495172469639776e+09,'','board','quiz',NULL,'{"name": "points", "rules": {"format": 1, "system": "points", "description": "A points race: 100 for a right answer, a speed bonus, first attempts only, streaks.", "timezone": "UTC", "week_starts": "monday", "banned": [], "correct": 100, "wrong": 0, "bonus": 50, "bonus_seconds": 10, "once_per_item": true}}');
INSERT INTO "log" VALUES(7,1.79818495186853456496e+09,'','activity','a1',1,'{"activity": {"time": "2026-03-01T12:00:00+00:00", "item": "q", "correct": true, "seconds": 5.0}, "fingerprint": "62ad48a16bdcdf4dcb06445a"}');
CREATE TABLE players (
	id INTEGER NOT NULL, 
	name TEXT, 
	folded TEXT, 
	same_as INTEGER NOT NULL, 
	banned BOOLEAN NOT NULL, 
	PRIMARY KEY (id)
);
INSERT INTO "players" VALUES(1,'A','a',1,0);
INSERT INTO "players" VALUES(2,'B','b',2,0);
INSERT INTO "players" VALUES(3,'C','c',3,0);
CREATE TABLE pools (
	pool TEXT NOT NULL, 
	name TEXT NOT NULL, 
	players INTEGER NOT NULL, 
	state BLOB NOT NULL, 
	PRIMARY KEY (pool)
);
INSERT INTO "pools" VALUES('','',3,X'00000000000000400000000000000000DE7DF05C53F7FF3F');
CREATE TABLE ratings (
	pool TEXT NOT NULL, 
	player INTEGER NOT NULL, 
	merit DOUBLE NOT NULL, 
	state BLOB NOT NULL, 
	PRIMARY KEY (pool, player)
);
INSERT INTO "ratings" VALUES('',1,983.263693206,X'01102F0B1CBA8E40000000000000F87F000000000000F03F00000000000000000000000000000000000000000000F03F0000000000408F4000000060E068DA410000000000408F400000000000000000000000000000F87F000000000000F0FF000000000000F87F00000000000000000000000000408F40');
INSERT INTO "ratings" VALUES('',2,1016.0,X'0000000000C08F40000000000000F87F000000000000F03F000000000000F03F000000000000000000000000000000000000000000C08F4000000060E068DA410000000000408F400000000000000000000000000000F87F000000000000F0FF000000000000F87F00000000000000000000000000408F40');
INSERT INTO "ratings" VALUES('',3,1000.736306794,X'FFEFD0F4E3458F40000000000000F87F0000000000000040000000000000F03F0000000000000000000000000000F03FFFEFD0F4E3458F4000000060E068DA410000000000408F400000000000000000000000000000F87F000000000000F0FF000000000000F87F00000000000000000000000000408F40');
CREATE TABLE results (
	pool TEXT NOT NULL, 
	at DOUBLE NOT NULL, 
	game INTEGER NOT NULL, 
	period INTEGER, 
	pool_row BLOB, 
	seat_rows BLOB, 
	PRIMARY KEY (pool, at, game)
);
INSERT INTO "results" VALUES('',1772323200.0,2,NULL,X'000000000000000000000000000000000000000000000000',X'0000000000000040000000000000F03F0000000000408F40000000000000E03F0000000000C08F40000000000000F87F0000000000408F40000000000000F87F00000000000000000000000000000000000000000000000000000000000000000000000000408F40000000000000F87F0000000000408F400000000000000000000000000000F87F000000000000F0FF000000000000F87F00000000000000000000000000408F400000000000000840000000000000F03F0000000000408F40000000000000E03F0000000000C08E40000000000000F87F0000000000408F40000000000000F87F00000000000000000000000000000000000000000000000000000000000000000000000000408F40000000000000F87F0000000000408F400000000000000000000000000000F87F000000000000F0FF000000000000F87F00000000000000000000000000408F40');
INSERT INTO "results" VALUES('',1772323200.0,3,NULL,X'000000000000F03F0000000000000000000000000000F03F',X'000000000000084000000000000000000000000000C08E403600C4CB0287DE3FFFEFD0F4E3458F40000000000000F87F0000000000C08E40000000000000F87F000000000000F03F00000000000000000000000000000000000000000000F03F0000000000408F4000000060E068DA410000000000408F400000000000000000000000000000F87F000000000000F0FF000000000000F87F00000000000000000000000000408F40000000000000F03F000000000000F03F0000000000408F40E5FF1D9A7EBCE03F01102F0B1CBA8E40000000000000F87F0000000000408F40000000000000F87F00000000000000000000000000000000000000000000000000000000000000000000000000408F40000000000000F87F0000000000408F400000000000000000000000000000F87F000000000000F0FF000000000000F87F00000000000000000000000000408F40');
CREATE TABLE seats (
	player INTEGER NOT NULL, 
	game INTEGER NOT NULL, 
	PRIMARY KEY (player, game)
)
 WITHOUT ROWID

;
INSERT INTO "seats" VALUES(1,3);
INSERT INTO "seats" VALUES(2,2);
INSERT INTO "seats" VALUES(3,2);
INSERT INTO "seats" VALUES(3,3);
CREATE TABLE starts (
	player INTEGER NOT NULL, 
	slot TEXT NOT NULL, 
	entry INTEGER NOT NULL, 
	time DOUBLE, 
	body TEXT NOT NULL, 
	PRIMARY KEY (player, slot)
);
CREATE TABLE tokens (
	digest TEXT NOT NULL, 
	name TEXT NOT NULL, 
	role TEXT NOT NULL, 
	created DOUBLE NOT NULL, 
	revoked DOUBLE, 
	PRIMARY KEY (digest)
);
CREATE UNIQUE INDEX players_by_name ON players (folded);
CREATE UNIQUE INDEX games_by_id ON games (id);
CREATE INDEX games_in_order ON games (at, number);
CREATE INDEX starts_by_time ON starts (time);
CREATE UNIQUE INDEX activities_by_id ON activities (id);
CREATE INDEX ratings_by_merit ON ratings (pool, merit);
CREATE INDEX results_by_game ON results (game);
CREATE INDEX results_by_period ON results (period) WHERE period IS NOT NULL;
COMMIT;
