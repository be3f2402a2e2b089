BEGIN TRANSACTION;
CREATE TABLE alembic_version (
	version_num VARCHAR(32) NOT NULL, 
	CONSTRAINT alembic_version_pkc PRIMARY KEY (version_num)
);
INSERT INTO "alembic_version" VALUES('0023');
CREATE TABLE approved_scripts (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	space_id INTEGER NOT NULL, 
	digest TEXT NOT NULL, 
	CONSTRAINT fk_approved_scripts_space_id FOREIGN KEY(space_id) REFERENCES spaces (id) ON DELETE CASCADE, 
	CONSTRAINT uq_approved_scripts_space_id_digest UNIQUE (space_id, digest)
);
INSERT INTO "approved_scripts" VALUES(1,1,'49e99239296df23037012277c2d5770f889348f714125a27f40edfb56b56e542');
CREATE TABLE automations (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	space_id INTEGER NOT NULL, 
	name TEXT NOT NULL, 
	enabled BOOLEAN NOT NULL, 
	settings JSON NOT NULL, 
	last_event INTEGER NOT NULL, 
	plan_id INTEGER, 
	CONSTRAINT fk_automations_space_id FOREIGN KEY(space_id) REFERENCES spaces (id) ON DELETE CASCADE, 
	CONSTRAINT fk_automations_plan_id FOREIGN KEY(plan_id) REFERENCES plans (id) ON DELETE SET NULL
);
INSERT INTO "automations" VALUES(1,1,'tell',1,'{"events": ["run.failed"], "about": "", "email": [], "title": "", "message": "", "webhook": "chat", "run": "", "parameters": {}, "enabled": true}',62,NULL);
CREATE TABLE batches (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	dataset_id INTEGER NOT NULL, 
	number INTEGER NOT NULL, 
	loaded_at DATETIME NOT NULL, 
	rows BIGINT NOT NULL, 
	bytes BIGINT NOT NULL, 
	content_hash TEXT NOT NULL, 
	stored_as TEXT NOT NULL, 
	layout JSON NOT NULL, 
	source TEXT, 
	file TEXT, 
	sheet TEXT, 
	run TEXT, 
	step TEXT, 
	awaits_retry BOOLEAN NOT NULL, 
	CONSTRAINT fk_batches_dataset_id FOREIGN KEY(dataset_id) REFERENCES datasets (id) ON DELETE CASCADE, 
	CONSTRAINT uq_batches_dataset_id_number UNIQUE (dataset_id, number), 
	CONSTRAINT uq_batches_stored_as UNIQUE (stored_as)
);
INSERT INTO "batches" VALUES(1,1,1,'2027-01-04 19:05:36.741738',3,849,'e02e368bd7701bbef77e354a0f4ff8f4f44172fe15c5b0f1b2e9d81eef20dfa2','1e73e57930b75648/935d05cd720289eb.parquet','{"parts": [{"column": "dd644a28b058", "type": "text", "as_written": false}, {"column": "f17a7772b92a", "type": "decimal(18,2)", "as_written": false}, {"column": "739b53922205", "type": "date", "as_written": false}, {"column": "897e03cbbe13", "type": "text", "as_written": false}], "lineage": [], "first_line": 2, "contents": []}','default','/srv/orders.csv',NULL,'1799089536-f92a0b725362',NULL,0);
INSERT INTO "batches" VALUES(2,2,1,'2027-01-04 19:05:37.458421',4,1087,'7d4500a87fb71358dfce8df07e8e077d819dc07503a40089883894880383695d','5d76b61803a5820d/583844dc77556885.parquet','{"parts": [{"column": "e5dccdb39e74", "type": "integer", "as_written": false}, {"column": "c6f6ffda1645", "type": "text", "as_written": false}, {"column": "f721747929af", "type": "text", "as_written": false}], "lineage": ["line"], "first_line": null, "contents": []}','default','/srv/people.csv',NULL,'1799089537-151420f2e517',NULL,0);
INSERT INTO "batches" VALUES(3,3,1,'2027-01-04 19:05:37.792403',40,410,'4b46062e20e2ac794d4f6b1fad2fd2700c3b6bb678d1f18069169326e9a27c64','fd2f7fe90a191d06/4e25465d781a24f1.parquet','{"parts": [{"column": "ef13cacf6800", "type": "text", "as_written": false}], "lineage": [], "first_line": 2, "contents": []}','default','/srv/codes.csv',NULL,'1799089537-d648cc5990dc',NULL,0);
INSERT INTO "batches" VALUES(4,4,1,'2027-01-04 19:05:41.122447',1,268,'a57a1ec99f2bf2968b3b5558e66c6a5d24844e8e744654b34ec7c705318d0409','5ed35dc249c5c240/02a1e050f2e7ecba.parquet','{"parts": [{"column": "a40a54e82fc9", "type": "integer", "as_written": false}], "lineage": [], "first_line": null, "contents": []}',NULL,NULL,NULL,'1799089541-dc1613b8539b','/srv/sales.yaml: kept',0);
INSERT INTO "batches" VALUES(5,5,1,'2027-01-04 19:06:00.902395',1,773,'7444a0797cebe37bb39d3766ee55829f009380a0029e230e7a9bbc774e677291','f7dd5d139f3311b4/490ba6d347f9e415.parquet','{"parts": [{"column": "1712f96a3381", "type": "text", "as_written": false}, {"column": "02d8b9283ef4", "type": "decimal(18,2)", "as_written": false}, {"column": "15d19f2eb021", "type": "date", "as_written": false}, {"column": "b645d93919fa", "type": "text", "as_written": false}], "lineage": [], "first_line": null, "contents": []}',NULL,NULL,NULL,'1799089560-f2bc29850ec4','default/default/check: good',0);
CREATE TABLE blocked_keys (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	space_id INTEGER NOT NULL, 
	receipt INTEGER NOT NULL, 
	"column" TEXT NOT NULL, 
	digest TEXT NOT NULL, 
	signature TEXT NOT NULL, 
	CONSTRAINT fk_blocked_keys_space_id FOREIGN KEY(space_id) REFERENCES spaces (id) ON DELETE CASCADE
);
INSERT INTO "blocked_keys" VALUES(1,1,1,'email','2d8283ce928778514bcb','ca3262329247fe2c1967');
CREATE TABLE datasets (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	space_id INTEGER NOT NULL, 
	name TEXT NOT NULL, 
	folder TEXT NOT NULL, 
	created_at DATETIME NOT NULL, 
	summary TEXT NOT NULL, 
	description TEXT NOT NULL, 
	external_label TEXT NOT NULL, 
	compression INTEGER NOT NULL, 
	single_batch BOOLEAN NOT NULL, 
	max_batches INTEGER, 
	max_age_days INTEGER, 
	allow_batch_deletion BOOLEAN NOT NULL, 
	auto_tag BOOLEAN NOT NULL, 
	schema JSON NOT NULL, 
	waiting JSON, 
	last_batch INTEGER NOT NULL, odata BOOLEAN DEFAULT 0 NOT NULL, auto_refresh BOOLEAN DEFAULT 0 NOT NULL, 
	CONSTRAINT fk_datasets_space_id FOREIGN KEY(space_id) REFERENCES spaces (id) ON DELETE CASCADE, 
	CONSTRAINT uq_datasets_space_id_name UNIQUE (space_id, name)
);
INSERT INTO "datasets" VALUES(1,1,'orders','1e73e57930b75648','2027-01-04 19:05:37.161276','','','',1,0,NULL,NULL,0,1,'{"columns": [{"name": "invoice", "type": "text", "declared": false, "optional": false, "summary": "", "tags": [], "batch_time": false, "id": "dd644a28b058"}, {"name": "amount", "type": "decimal", "declared": false, "optional": false, "summary": "", "tags": [], "batch_time": false, "id": "f17a7772b92a"}, {"name": "day", "type": "date", "declared": false, "optional": false, "summary": "", "tags": ["date"], "batch_time": false, "id": "739b53922205"}, {"name": "sku", "type": "text", "declared": false, "optional": false, "summary": "", "tags": ["id"], "batch_time": false, "id": "897e03cbbe13"}], "excluded": []}',NULL,1,0,0);
INSERT INTO "datasets" VALUES(2,1,'people','5d76b61803a5820d','2027-01-04 19:05:37.714262','','','',1,0,NULL,NULL,0,1,'{"columns": [{"name": "id", "type": "integer", "declared": false, "optional": false, "summary": "", "tags": ["id"], "batch_time": false, "id": "e5dccdb39e74"}, {"name": "name", "type": "text", "declared": false, "optional": false, "summary": "", "tags": ["full_name"], "batch_time": false, "id": "c6f6ffda1645"}, {"name": "email", "type": "text", "declared": false, "optional": false, "summary": "", "tags": ["email"], "batch_time": false, "id": "f721747929af"}], "excluded": []}',NULL,1,0,0);
INSERT INTO "datasets" VALUES(3,1,'codes','fd2f7fe90a191d06','2027-01-04 19:05:37.940740','','','',1,0,NULL,NULL,0,1,'{"columns": [{"name": "sku", "type": "text", "declared": false, "optional": false, "summary": "", "tags": ["id"], "batch_time": false, "id": "ef13cacf6800"}], "excluded": []}',NULL,1,0,0);
INSERT INTO "datasets" VALUES(4,1,'sales','5ed35dc249c5c240','2027-01-04 19:05:41.799004','','','',1,0,NULL,NULL,0,1,'{"columns": [{"name": "id", "type": "integer", "declared": false, "optional": false, "summary": "", "tags": ["id"], "batch_time": false, "id": "a40a54e82fc9"}], "excluded": []}',NULL,1,0,0);
INSERT INTO "datasets" VALUES(5,1,'good','f7dd5d139f3311b4','2027-01-04 19:06:01.422186','','','',1,0,NULL,NULL,0,1,'{"columns": [{"name": "invoice", "type": "text", "declared": false, "optional": false, "summary": "", "tags": [], "batch_time": false, "id": "1712f96a3381"}, {"name": "amount", "type": "decimal", "declared": false, "optional": false, "summary": "", "tags": [], "batch_time": false, "id": "02d8b9283ef4"}, {"name": "day", "type": "date", "declared": false, "optional": false, "summary": "", "tags": ["date"], "batch_time": false, "id": "15d19f2eb021"}, {"name": "sku", "type": "text", "declared": false, "optional": false, "summary": "", "tags": ["id"], "batch_time": false, "id": "b645d93919fa"}], "excluded": []}',NULL,1,0,0);
CREATE TABLE deadlines (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	dataset_id INTEGER NOT NULL, 
	settings JSON NOT NULL, 
	last_at DATETIME, 
	next_at DATETIME, 
	CONSTRAINT fk_deadlines_dataset_id FOREIGN KEY(dataset_id) REFERENCES datasets (id) ON DELETE CASCADE
);
INSERT INTO "deadlines" VALUES(1,1,'{"when": "0 5 * * *", "zone": "UTC", "within_hours": 12}',NULL,'2027-01-05 05:00:00.000000');
CREATE TABLE deliveries (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	automation_id INTEGER NOT NULL, 
	"key" TEXT NOT NULL, 
	event JSON NOT NULL, 
	status TEXT NOT NULL, 
	attempts JSON NOT NULL, 
	created_at DATETIME NOT NULL, 
	due_at DATETIME, 
	CONSTRAINT fk_deliveries_automation_id FOREIGN KEY(automation_id) REFERENCES automations (id) ON DELETE CASCADE
);
CREATE TABLE duplicate_changes (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	store_id INTEGER NOT NULL, 
	version INTEGER NOT NULL, 
	change TEXT NOT NULL, 
	old_cluster_id BIGINT NOT NULL, 
	new_cluster_id BIGINT NOT NULL, 
	records BIGINT NOT NULL, 
	CONSTRAINT fk_duplicate_changes_store_id FOREIGN KEY(store_id) REFERENCES duplicate_stores (id) ON DELETE CASCADE
);
INSERT INTO "duplicate_changes" VALUES(1,1,2,'merge',3,2,1);
CREATE TABLE duplicate_decisions (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	store_id INTEGER NOT NULL, 
	left_source TEXT NOT NULL, 
	left_id TEXT NOT NULL, 
	right_source TEXT NOT NULL, 
	right_id TEXT NOT NULL, 
	same BOOLEAN NOT NULL, 
	decided_by TEXT NOT NULL, 
	time DATETIME NOT NULL, 
	CONSTRAINT fk_duplicate_decisions_store_id FOREIGN KEY(store_id) REFERENCES duplicate_stores (id) ON DELETE CASCADE
);
INSERT INTO "duplicate_decisions" VALUES(1,1,'','3','','4',1,'','2027-01-04 19:05:40.884272');
CREATE TABLE duplicate_revisions (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	store_id INTEGER NOT NULL, 
	version INTEGER NOT NULL, 
	"key" TEXT NOT NULL, 
	time DATETIME NOT NULL, 
	CONSTRAINT fk_duplicate_revisions_store_id FOREIGN KEY(store_id) REFERENCES duplicate_stores (id) ON DELETE CASCADE, 
	CONSTRAINT uq_duplicate_revisions_store_id_version UNIQUE (store_id, version)
);
INSERT INTO "duplicate_revisions" VALUES(1,1,1,'1799089539-4539f088886b','2027-01-04 19:05:40.811248');
INSERT INTO "duplicate_revisions" VALUES(2,1,2,'604d356911899b84','2027-01-04 19:05:40.988883');
INSERT INTO "duplicate_revisions" VALUES(3,1,3,'425821d6ff8dba32','2027-01-04 19:05:43.223605');
CREATE TABLE duplicate_stores (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	space_id INTEGER NOT NULL, 
	name TEXT NOT NULL, 
	folder TEXT NOT NULL, 
	version INTEGER NOT NULL, 
	manifest JSON NOT NULL, 
	CONSTRAINT fk_duplicate_stores_space_id FOREIGN KEY(space_id) REFERENCES spaces (id) ON DELETE CASCADE, 
	CONSTRAINT uq_duplicate_stores_space_id_name UNIQUE (space_id, name)
);
INSERT INTO "duplicate_stores" VALUES(1,1,'people','9fcd304e197a3f47',3,'{"settings": {}, "model": {"entity": "people", "roles": {"name": "full_name", "email": "email"}, "elements": {"given_name": {"role": "given_name", "comparison": "name", "columns": {"name": "full_name"}, "day_first": true, "weights": {"same": {"exact": 7.37, "typo": 6.31, "variant": 4.63, "similar": 2.89, "partial": -1.01, "different": -6.61}, "relatives": {"exact": 3.46, "typo": 0.0, "variant": 0.0, "similar": 0.0, "partial": 0.0, "different": 0.0}, "namesakes": {"exact": 7.36, "typo": 6.33, "variant": 4.65, "similar": 2.91, "partial": -1.0, "different": -6.59}}, "usual_frequency": 0.0}, "family_name": {"role": "family_name", "comparison": "name", "columns": {"name": "full_name"}, "day_first": true, "weights": {"same": {"exact": 9.59, "typo": 6.31, "variant": 4.63, "similar": 2.89, "partial": -1.01, "different": -5.04}, "relatives": {"exact": 9.28, "typo": 5.99, "variant": 4.32, "similar": 2.62, "partial": -0.75, "different": -2.17}, "namesakes": {"exact": 9.59, "typo": 6.33, "variant": 4.65, "similar": 2.91, "partial": -1.0, "different": -5.02}}, "usual_frequency": 0.0}, "email": {"role": "email", "comparison": "email", "columns": {"email": "email"}, "day_first": true, "weights": {"same": {"exact": 19.48, "typo": 12.53, "variant": 10.53, "similar": 7.63, "partial": 5.04, "different": -2.75}, "relatives": {"exact": 16.14, "typo": 9.21, "variant": 7.22, "similar": 4.37, "partial": 2.07, "different": -0.13}, "namesakes": {"exact": 12.85, "typo": 5.93, "variant": 4.0, "similar": 1.58, "partial": 0.4, "different": -0.01}}, "usual_frequency": 0.0}}, "priors": {"same": -5.65, "relatives": -5.69, "namesakes": -6.63}, "blocking": [["family_name"], ["email"]], "threshold": 0.5, "always_same": [], "never_same": [], "across_sources": false}, "reasons": {"name": "its tag full_name", "email": "its tag email"}, "learned_from": 4, "records": 4, "clusters": 2, "learned_at": [5, 1], "columns": ["id", "name", "email"], "next_cluster": 5, "has_sources": false, "frequencies": "1a0bb623ceef92e4.arrow", "segments": ["ce5ffd5816f3ed5f.arrow"], "standing": "841c50762e8acda3.arrow", "links": "fc595ce2bf03b84d.arrow"}');
CREATE TABLE encryption_keys (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	environment_id INTEGER NOT NULL, 
	name TEXT NOT NULL, 
	description TEXT NOT NULL, 
	kind TEXT NOT NULL, 
	sealed BLOB NOT NULL, 
	changed_at DATETIME NOT NULL, 
	CONSTRAINT fk_encryption_keys_environment_id FOREIGN KEY(environment_id) REFERENCES environments (id) ON DELETE CASCADE, 
	CONSTRAINT uq_encryption_keys_environment_id_name UNIQUE (environment_id, name)
);
INSERT INTO "encryption_keys" VALUES(1,1,'supplier','For their files','password',X'67414141414142724F2D324158314E6642386F4738614F726437726C6A393876794D316E5954774C416C7873474F39787A51513478653054506A58685954305054304D565237736D637A4C49384262704438776575434B794158367172334F6E45334F386B43387163316D2D39646A525630696B6D5642464B6132766D666963646258433971307744555A64316C73574F39666163316C5A4D74683766346636333336786948784A3456733851553871323636624F74733D','2027-01-04 19:05:36.039024');
CREATE TABLE environments (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	name TEXT NOT NULL, 
	description TEXT NOT NULL, 
	CONSTRAINT uq_environments_name UNIQUE (name)
);
INSERT INTO "environments" VALUES(1,'default','');
INSERT INTO "environments" VALUES(2,'test','For trying things');
CREATE TABLE erasures (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	space_id INTEGER NOT NULL, 
	time DATETIME NOT NULL, 
	"by" TEXT NOT NULL, 
	reference TEXT NOT NULL, 
	report JSON NOT NULL, 
	CONSTRAINT fk_erasures_space_id FOREIGN KEY(space_id) REFERENCES spaces (id) ON DELETE CASCADE
);
INSERT INTO "erasures" VALUES(1,1,'2027-01-04 19:05:43.399545','','Request 1','{"people": 1, "columns": ["email"], "dataset": null, "removed": [{"kind": "dataset", "name": "people", "counts": {"rows": 1, "batches": 1}}, {"kind": "duplicate store", "name": "people", "counts": {"records": 1}}], "left": [{"kind": "source", "name": "/srv/people.csv", "advice": "The data was loaded from this file. Erase it there too."}, {"kind": "other space", "name": "view everybody", "advice": "Other spaces may have kept its rows."}]}');
CREATE TABLE events (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	space_id INTEGER, 
	time DATETIME NOT NULL, 
	kind TEXT NOT NULL, 
	subject TEXT NOT NULL, 
	details JSON NOT NULL, 
	CONSTRAINT fk_events_space_id FOREIGN KEY(space_id) REFERENCES spaces (id) ON DELETE SET NULL
);
INSERT INTO "events" VALUES(1,NULL,'2027-01-04 19:05:34.332174','environment.created','test','{}');
INSERT INTO "events" VALUES(2,2,'2027-01-04 19:05:34.420834','space.created','default','{}');
INSERT INTO "events" VALUES(3,3,'2027-01-04 19:05:34.468684','space.created','finance','{}');
INSERT INTO "events" VALUES(4,NULL,'2027-01-04 19:05:35.202657','user.created','ada','{"administrator": true, "rights": []}');
INSERT INTO "events" VALUES(5,NULL,'2027-01-04 19:05:35.844936','user.created','bo','{"administrator": false, "rights": []}');
INSERT INTO "events" VALUES(6,NULL,'2027-01-04 19:05:35.871869','group.created','stewards','{}');
INSERT INTO "events" VALUES(7,NULL,'2027-01-04 19:05:35.893314','group.changed','stewards','{"rights": ["keys"], "users": ["bo"]}');
INSERT INTO "events" VALUES(8,1,'2027-01-04 19:05:35.912607','role.assigned','stewards','{"holder": "group", "role": "designer"}');
INSERT INTO "events" VALUES(9,NULL,'2027-01-04 19:05:35.954786','settings.changed','','{"watershed": 1930}');
INSERT INTO "events" VALUES(10,1,'2027-01-04 19:05:36.041085','key.created','supplier','{}');
INSERT INTO "events" VALUES(11,NULL,'2027-01-04 19:05:36.066338','api_key.created','reports','{"user": "bo"}');
INSERT INTO "events" VALUES(12,1,'2027-01-04 19:05:36.395809','system.created','warehouse','{}');
INSERT INTO "events" VALUES(13,1,'2027-01-04 19:05:36.456312','system.granted','warehouse','{"to": ["stewards"]}');
INSERT INTO "events" VALUES(14,1,'2027-01-04 19:05:37.172628','dataset.created','orders','{}');
INSERT INTO "events" VALUES(15,1,'2027-01-04 19:05:37.253102','dataset.source_added','orders','{"source": "default"}');
INSERT INTO "events" VALUES(16,1,'2027-01-04 19:05:37.329222','dataset.loaded','orders','{"batch": 1, "rows": 3, "file": "/srv/orders.csv", "missing_optional": []}');
INSERT INTO "events" VALUES(17,1,'2027-01-04 19:05:37.352269','dataset.source_added','orders','{"source": "shop"}');
INSERT INTO "events" VALUES(18,1,'2027-01-04 19:05:37.715031','dataset.created','people','{}');
INSERT INTO "events" VALUES(19,1,'2027-01-04 19:05:37.716611','dataset.source_added','people','{"source": "default"}');
INSERT INTO "events" VALUES(20,1,'2027-01-04 19:05:37.730575','dataset.loaded','people','{"batch": 1, "rows": 5, "file": "/srv/people.csv", "missing_optional": []}');
INSERT INTO "events" VALUES(21,1,'2027-01-04 19:05:37.943799','dataset.created','codes','{}');
INSERT INTO "events" VALUES(22,1,'2027-01-04 19:05:37.954612','dataset.source_added','codes','{"source": "default"}');
INSERT INTO "events" VALUES(23,1,'2027-01-04 19:05:37.965243','dataset.loaded','codes','{"batch": 1, "rows": 40, "file": "/srv/codes.csv", "missing_optional": []}');
INSERT INTO "events" VALUES(24,NULL,'2027-01-04 19:05:38.035016','tag.created','sku','{}');
INSERT INTO "events" VALUES(25,NULL,'2027-01-04 19:05:38.216618','tag.trained','sku','{"training": "sku from codes.sku"}');
INSERT INTO "events" VALUES(26,1,'2027-01-04 19:05:38.981150','labels.saved','sizes','{"version": 1, "rules": 1}');
INSERT INTO "events" VALUES(27,1,'2027-01-04 19:05:39.243209','view.saved','everybody','{}');
INSERT INTO "events" VALUES(28,1,'2027-01-04 19:05:39.304081','view.shared','everybody','{"space": "default/finance"}');
INSERT INTO "events" VALUES(29,1,'2027-01-04 19:05:40.811821','duplicates.loaded','people','{"records": 5}');
INSERT INTO "events" VALUES(30,1,'2027-01-04 19:05:41.022495','duplicates.decided','people','{"records": 5}');
INSERT INTO "events" VALUES(31,1,'2027-01-04 19:05:41.799726','dataset.created','sales','{}');
INSERT INTO "events" VALUES(32,1,'2027-01-04 19:05:41.842449','dataset.loaded','sales','{"batch": 1, "rows": 1, "file": null, "missing_optional": []}');
INSERT INTO "events" VALUES(33,1,'2027-01-04 19:05:43.223825','duplicates.deleted','people','{"records": 4}');
INSERT INTO "events" VALUES(34,1,'2027-01-04 19:05:43.431513','erasure.done','1','{"people": 1}');
INSERT INTO "events" VALUES(35,1,'2027-01-04 19:05:43.818890','workflow.saved','check','{"version": 1}');
INSERT INTO "events" VALUES(36,1,'2027-01-04 19:05:44.163183','workflow.published','check','{"version": 1}');
INSERT INTO "events" VALUES(37,1,'2027-01-04 19:05:44.332382','workflow.saved','count','{"version": 1}');
INSERT INTO "events" VALUES(38,1,'2027-01-04 19:05:44.517992','workflow.published','count','{"version": 1}');
INSERT INTO "events" VALUES(39,1,'2027-01-04 19:05:44.639936','system.pinned','warehouse','{}');
INSERT INTO "events" VALUES(40,1,'2027-01-04 19:05:44.682476','script.approved','own','{}');
INSERT INTO "events" VALUES(41,1,'2027-01-04 19:05:44.763062','key.pinned','supplier','{"to": "export orders.csv.zip"}');
INSERT INTO "events" VALUES(42,1,'2027-01-04 19:05:44.764261','workflow.saved','guarded','{"version": 1}');
INSERT INTO "events" VALUES(43,1,'2027-01-04 19:05:44.925982','workflow.published','guarded','{"version": 1}');
INSERT INTO "events" VALUES(44,1,'2027-01-04 19:05:50.106405','run.queued','count','{"version": 1, "run": 1}');
INSERT INTO "events" VALUES(45,1,'2027-01-04 19:05:51.236706','run.started','count','{"version": 1, "scheduled_for": "2027-01-04T19:05:50Z", "run": 1}');
INSERT INTO "events" VALUES(46,1,'2027-01-04 19:06:00.096813','run.succeeded','count','{"version": 1, "scheduled_for": "2027-01-04T19:05:50Z", "by": "Siftwell", "run": 1}');
INSERT INTO "events" VALUES(47,1,'2027-01-04 19:06:00.097967','rules.red','count','{"version": 1, "scheduled_for": "2027-01-04T19:05:50Z", "step": "checked", "group": "default", "failed": 2, "rows": 3, "by": "Siftwell", "run": 1}');
INSERT INTO "events" VALUES(48,1,'2027-01-04 19:06:01.427059','dataset.created','good','{}');
INSERT INTO "events" VALUES(49,1,'2027-01-04 19:06:01.446675','dataset.loaded','good','{"batch": 1, "rows": 1, "file": null, "missing_optional": []}');
INSERT INTO "events" VALUES(50,1,'2027-01-04 19:06:01.502620','review.created','invoices','{}');
INSERT INTO "events" VALUES(51,1,'2027-01-04 19:06:01.561254','review.loaded','invoices','{"rows": 2}');
INSERT INTO "events" VALUES(52,1,'2027-01-04 19:06:01.598998','review.issues_recorded','invoices','{"new": 2, "still_open": 0, "reopened": 0, "fixed": 0}');
INSERT INTO "events" VALUES(53,1,'2027-01-04 19:06:01.747423','review.role_changed','invoices','{"holder": "bo", "role": "approver", "by": "root"}');
INSERT INTO "events" VALUES(54,1,'2027-01-04 19:06:01.963998','review.approved','invoices','{"rows": 1, "by": "root"}');
INSERT INTO "events" VALUES(55,1,'2027-01-04 19:06:02.023016','review.exceptions_accepted','invoices','{"count": 1, "by": "root"}');
INSERT INTO "events" VALUES(56,NULL,'2027-01-04 19:06:02.098179','queue.saved','nightly','{"most_runs": 1}');
INSERT INTO "events" VALUES(57,NULL,'2027-01-04 19:06:02.196874','mail_server.changed','localhost','{}');
INSERT INTO "events" VALUES(58,1,'2027-01-04 19:06:02.243289','workflow.run_settings_changed','guarded','{"queue": "nightly"}');
INSERT INTO "events" VALUES(59,1,'2027-01-04 19:06:02.258839','workflow.dependencies_changed','guarded','{"relies_on": ["check"]}');
INSERT INTO "events" VALUES(60,1,'2027-01-04 19:06:02.383465','schedule.created','check','{"when": "At 06:00 every day (UTC)"}');
INSERT INTO "events" VALUES(61,1,'2027-01-04 19:06:02.463676','dataset.deadline_changed','orders','{"when": "At 05:00 every day (UTC)"}');
INSERT INTO "events" VALUES(62,1,'2027-01-04 19:06:02.524504','webhook.created','chat','{"host": "localhost"}');
INSERT INTO "events" VALUES(63,1,'2027-01-04 19:06:02.573029','automation.saved','tell','{"email": [], "enabled": true}');
INSERT INTO "events" VALUES(64,1,'2027-01-04 19:06:02.658291','view.exposed','everybody','{}');
CREATE TABLE exposures (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	space_id INTEGER NOT NULL, 
	view_id INTEGER, 
	shared_view_id INTEGER, 
	workflow_id INTEGER, 
	CONSTRAINT fk_exposures_space_id FOREIGN KEY(space_id) REFERENCES spaces (id) ON DELETE CASCADE, 
	CONSTRAINT fk_exposures_view_id FOREIGN KEY(view_id) REFERENCES views (id) ON DELETE CASCADE, 
	CONSTRAINT fk_exposures_shared_view_id FOREIGN KEY(shared_view_id) REFERENCES shared_views (id) ON DELETE CASCADE, 
	CONSTRAINT fk_exposures_workflow_id FOREIGN KEY(workflow_id) REFERENCES workflows (id) ON DELETE CASCADE
);
INSERT INTO "exposures" VALUES(1,1,1,NULL,NULL);
CREATE TABLE group_members (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	user_id INTEGER NOT NULL, 
	group_id INTEGER NOT NULL, 
	CONSTRAINT fk_group_members_user_id FOREIGN KEY(user_id) REFERENCES users (id) ON DELETE CASCADE, 
	CONSTRAINT fk_group_members_group_id FOREIGN KEY(group_id) REFERENCES groups (id) ON DELETE CASCADE, 
	CONSTRAINT uq_group_members_group_id_user_id UNIQUE (group_id, user_id)
);
INSERT INTO "group_members" VALUES(1,2,1);
CREATE TABLE groups (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	name TEXT NOT NULL, 
	rights JSON NOT NULL, 
	CONSTRAINT uq_groups_name UNIQUE (name)
);
INSERT INTO "groups" VALUES(1,'stewards','["keys"]');
CREATE TABLE key_grants (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	key_id INTEGER NOT NULL, 
	user_id INTEGER, 
	group_id INTEGER, 
	CONSTRAINT fk_key_grants_key_id FOREIGN KEY(key_id) REFERENCES encryption_keys (id) ON DELETE CASCADE, 
	CONSTRAINT fk_key_grants_user_id FOREIGN KEY(user_id) REFERENCES users (id) ON DELETE CASCADE, 
	CONSTRAINT fk_key_grants_group_id FOREIGN KEY(group_id) REFERENCES groups (id) ON DELETE CASCADE
);
INSERT INTO "key_grants" VALUES(1,1,1,NULL);
CREATE TABLE key_pins (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	key_id INTEGER NOT NULL, 
	space_id INTEGER NOT NULL, 
	use TEXT NOT NULL, label TEXT DEFAULT '' NOT NULL, 
	CONSTRAINT fk_key_pins_key_id FOREIGN KEY(key_id) REFERENCES encryption_keys (id) ON DELETE CASCADE, 
	CONSTRAINT fk_key_pins_space_id FOREIGN KEY(space_id) REFERENCES spaces (id) ON DELETE CASCADE
);
INSERT INTO "key_pins" VALUES(1,1,1,'51b1bd6e4a6d41c5e633c88f55e3dd3300134c9e72643eab7a62f02970a1982e','export orders.csv.zip');
CREATE TABLE label_sets (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	space_id INTEGER NOT NULL, 
	name TEXT NOT NULL, 
	version INTEGER NOT NULL, 
	rules JSON NOT NULL, 
	changed_at DATETIME NOT NULL, 
	changed_by TEXT NOT NULL, 
	CONSTRAINT uq_label_sets_space_id_name UNIQUE (space_id, name), 
	CONSTRAINT fk_label_sets_space_id FOREIGN KEY(space_id) REFERENCES spaces (id) ON DELETE CASCADE
);
INSERT INTO "label_sets" VALUES(1,1,'sizes',1,'[{"label": "large", "combine": "and", "conditions": [{"column": "amount", "operator": ">", "value": [9]}]}]','2027-01-04 19:05:38.964074','');
CREATE TABLE mail_servers (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	settings JSON NOT NULL, 
	sealed BLOB
);
INSERT INTO "mail_servers" VALUES(1,'{"host": "localhost", "port": 587, "security": "starttls", "user": "siftwell", "sender": "siftwell@example.com", "studio": null}',X'67414141414142724F2D32614D443172335666564C624834313359696F4A6A5639676B6A3332365634505542447577767A494B50527643694C782D6E5A4730563356564E78653041634E7768636F4E66705061764877524B654A58424D334E6D4B78304A302D445F4B79733667316C48316C634F5273633D');
CREATE TABLE needs (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	plan_id INTEGER NOT NULL, 
	needed_id INTEGER, 
	CONSTRAINT fk_needs_plan_id FOREIGN KEY(plan_id) REFERENCES plans (id) ON DELETE CASCADE, 
	CONSTRAINT fk_needs_needed_id FOREIGN KEY(needed_id) REFERENCES plans (id) ON DELETE SET NULL
);
INSERT INTO "needs" VALUES(1,3,1);
CREATE TABLE plans (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	space_id INTEGER NOT NULL, 
	workflow_id INTEGER NOT NULL, 
	settings JSON NOT NULL, 
	published_id INTEGER, 
	CONSTRAINT fk_plans_space_id FOREIGN KEY(space_id) REFERENCES spaces (id) ON DELETE CASCADE, 
	CONSTRAINT fk_plans_workflow_id FOREIGN KEY(workflow_id) REFERENCES workflows (id) ON DELETE CASCADE, 
	CONSTRAINT fk_plans_published_id FOREIGN KEY(published_id) REFERENCES workflows (id) ON DELETE SET NULL, 
	CONSTRAINT uq_plans_workflow_id UNIQUE (workflow_id)
);
INSERT INTO "plans" VALUES(1,1,1,'{}',1);
INSERT INTO "plans" VALUES(2,1,2,'{}',2);
INSERT INTO "plans" VALUES(3,1,3,'{"queue": "nightly", "priority": 0, "time_limit_minutes": 1440, "retries": 3, "retry_seconds": 60, "period": "day"}',3);
CREATE TABLE processed (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	dataset_id INTEGER NOT NULL, 
	workflow TEXT NOT NULL, 
	batch INTEGER NOT NULL, 
	run TEXT NOT NULL, 
	CONSTRAINT fk_processed_dataset_id FOREIGN KEY(dataset_id) REFERENCES datasets (id) ON DELETE CASCADE, 
	CONSTRAINT uq_processed_dataset_id_workflow_batch UNIQUE (dataset_id, workflow, batch)
);
INSERT INTO "processed" VALUES(1,1,'default/default/check',1,'1799089560-f2bc29850ec4');
CREATE TABLE publications (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	run TEXT NOT NULL, 
	time DATETIME NOT NULL, 
	CONSTRAINT uq_publications_run UNIQUE (run)
);
INSERT INTO "publications" VALUES(1,'1799089536-f92a0b725362','2027-01-04 19:05:37.149157');
INSERT INTO "publications" VALUES(2,'1799089537-151420f2e517','2027-01-04 19:05:37.679869');
INSERT INTO "publications" VALUES(3,'1799089537-d648cc5990dc','2027-01-04 19:05:37.922819');
INSERT INTO "publications" VALUES(4,'1799089541-dc1613b8539b','2027-01-04 19:05:41.776437');
INSERT INTO "publications" VALUES(5,'da6c4796d30a415caee09d9cc8969b92 receipt','2027-01-04 19:06:00.022885');
INSERT INTO "publications" VALUES(6,'1799089560-f2bc29850ec4','2027-01-04 19:06:01.402694');
INSERT INTO "publications" VALUES(7,'1799089560-f2bc29850ec4/review','2027-01-04 19:06:01.448560');
CREATE TABLE queries (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	space_id INTEGER NOT NULL, 
	user_id INTEGER NOT NULL, 
	"query" TEXT NOT NULL, 
	status TEXT NOT NULL, 
	server TEXT NOT NULL, 
	started_at DATETIME NOT NULL, 
	seconds FLOAT, 
	rows BIGINT, 
	problem TEXT, 
	CONSTRAINT fk_queries_space_id FOREIGN KEY(space_id) REFERENCES spaces (id) ON DELETE CASCADE, 
	CONSTRAINT fk_queries_user_id FOREIGN KEY(user_id) REFERENCES users (id) ON DELETE CASCADE
);
CREATE TABLE queues (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	name TEXT NOT NULL, 
	most_runs INTEGER, 
	CONSTRAINT uq_queues_name UNIQUE (name)
);
INSERT INTO "queues" VALUES(1,'default',NULL);
INSERT INTO "queues" VALUES(2,'nightly',1);
CREATE TABLE review_changes (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	set_id INTEGER NOT NULL, 
	"by" TEXT NOT NULL, 
	time DATETIME NOT NULL, 
	action TEXT NOT NULL, 
	CONSTRAINT fk_review_changes_set_id FOREIGN KEY(set_id) REFERENCES review_sets (id) ON DELETE CASCADE
);
INSERT INTO "review_changes" VALUES(1,1,'root','2027-01-04 19:06:01.523278','source');
INSERT INTO "review_changes" VALUES(2,1,'root','2027-01-04 19:06:01.531711','load');
INSERT INTO "review_changes" VALUES(3,1,'root','2027-01-04 19:06:01.812128','edit');
INSERT INTO "review_changes" VALUES(4,1,'root','2027-01-04 19:06:01.916894','approve');
INSERT INTO "review_changes" VALUES(5,1,'root','2027-01-04 19:06:02.019454','accept');
CREATE TABLE review_comments (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	issue_id INTEGER NOT NULL, 
	"by" TEXT NOT NULL, 
	time DATETIME NOT NULL, 
	text TEXT NOT NULL, 
	CONSTRAINT fk_review_comments_issue_id FOREIGN KEY(issue_id) REFERENCES review_issues (id) ON DELETE CASCADE
);
INSERT INTO "review_comments" VALUES(1,1,'root','2027-01-04 19:06:02.066222','Asked the supplier.');
CREATE TABLE review_corrections (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	set_id INTEGER NOT NULL, 
	"row" BIGINT NOT NULL, 
	"key" TEXT NOT NULL, 
	"column" INTEGER, 
	wrong TEXT, 
	"right" TEXT, 
	twin TEXT, 
	"by" TEXT NOT NULL, 
	time DATETIME NOT NULL, 
	CONSTRAINT fk_review_corrections_set_id FOREIGN KEY(set_id) REFERENCES review_sets (id) ON DELETE CASCADE
);
INSERT INTO "review_corrections" VALUES(1,1,1,'A2',2,'-3.00','3.00',NULL,'root','2027-01-04 19:06:01.961728');
CREATE TABLE review_exceptions (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	set_id INTEGER NOT NULL, 
	"key" TEXT NOT NULL, 
	rule TEXT NOT NULL, 
	reason TEXT NOT NULL, 
	until DATETIME NOT NULL, 
	"by" TEXT NOT NULL, 
	time DATETIME NOT NULL, 
	CONSTRAINT fk_review_exceptions_set_id FOREIGN KEY(set_id) REFERENCES review_sets (id) ON DELETE CASCADE
);
INSERT INTO "review_exceptions" VALUES(1,1,'A3','positive','A credit note.','2027-10-31 23:59:59.000000','root','2027-01-04 19:06:02.011695');
CREATE TABLE review_history (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	set_id INTEGER NOT NULL, 
	change INTEGER NOT NULL, 
	"row" BIGINT NOT NULL, 
	"column" INTEGER, 
	old TEXT, 
	new TEXT, 
	reason TEXT, 
	CONSTRAINT fk_review_history_set_id FOREIGN KEY(set_id) REFERENCES review_sets (id) ON DELETE CASCADE
);
INSERT INTO "review_history" VALUES(1,1,3,1,2,'-3.00','3.00',NULL);
INSERT INTO "review_history" VALUES(2,1,4,1,NULL,NULL,NULL,NULL);
CREATE TABLE review_issues (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	set_id INTEGER NOT NULL, 
	"key" TEXT NOT NULL, 
	rule TEXT NOT NULL, 
	message TEXT NOT NULL, 
	status TEXT NOT NULL, 
	owner TEXT, 
	first_seen DATETIME NOT NULL, 
	last_seen DATETIME NOT NULL, 
	CONSTRAINT fk_review_issues_set_id FOREIGN KEY(set_id) REFERENCES review_sets (id) ON DELETE CASCADE
);
INSERT INTO "review_issues" VALUES(1,1,'A2','positive','This must hold: amount > 0','open',NULL,'2027-01-04 19:06:00.902395','2027-01-04 19:06:00.902395');
INSERT INTO "review_issues" VALUES(2,1,'A3','positive','This must hold: amount > 0','open',NULL,'2027-01-04 19:06:00.902395','2027-01-04 19:06:00.902395');
CREATE TABLE review_members (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	set_id INTEGER NOT NULL, 
	user_id INTEGER, 
	group_id INTEGER, 
	role TEXT NOT NULL, 
	CONSTRAINT fk_review_members_set_id FOREIGN KEY(set_id) REFERENCES review_sets (id) ON DELETE CASCADE, 
	CONSTRAINT fk_review_members_user_id FOREIGN KEY(user_id) REFERENCES users (id) ON DELETE CASCADE, 
	CONSTRAINT fk_review_members_group_id FOREIGN KEY(group_id) REFERENCES groups (id) ON DELETE CASCADE
);
INSERT INTO "review_members" VALUES(1,1,2,NULL,'approver');
CREATE TABLE review_purged (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	set_id INTEGER NOT NULL, 
	"key" TEXT NOT NULL, 
	new_key TEXT, 
	sent TEXT NOT NULL, 
	approved TEXT NOT NULL, 
	CONSTRAINT fk_review_purged_set_id FOREIGN KEY(set_id) REFERENCES review_sets (id) ON DELETE CASCADE
);
CREATE TABLE review_rows_1 (
	id INTEGER NOT NULL, 
	version INTEGER, 
	status TEXT, 
	deleted BOOLEAN, 
	"key" TEXT, 
	new_key TEXT, 
	copy INTEGER, 
	load INTEGER, 
	rulebook INTEGER, 
	problems TEXT, 
	sent TEXT, 
	editors TEXT, 
	approver TEXT, 
	reason TEXT, 
	committed_at DATETIME, 
	c1 TEXT, 
	c2 TEXT, 
	r2 TEXT, 
	c3 TEXT, 
	r3 BIGINT, 
	c4 TEXT, 
	PRIMARY KEY (id)
);
INSERT INTO "review_rows_1" VALUES(1,4,'approved',0,'A2',NULL,NULL,2,1,NULL,'{"2": "-3.00"}','root','root',NULL,NULL,'A2','3.00','20000000000000000000003.0000000000','2024-04-26',1714089600000000,'AB-1002');
INSERT INTO "review_rows_1" VALUES(2,2,'new',0,'A3',NULL,NULL,2,1,'positive',NULL,NULL,NULL,NULL,NULL,'A3','-4.00','19999999999999999999996.0000000000','2024-04-26',1714089600000000,'AB-1003');
CREATE TABLE review_rulebooks (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	set_id INTEGER NOT NULL, 
	rules TEXT NOT NULL, 
	CONSTRAINT fk_review_rulebooks_set_id FOREIGN KEY(set_id) REFERENCES review_sets (id) ON DELETE CASCADE
);
INSERT INTO "review_rulebooks" VALUES(1,1,'{"inputs":[{"name":"invoice","column":1,"kind":"computed","conventions":{"decimal_comma":null,"date_order":null,"date_format":null,"only_date_format":false,"doubt_points":false,"watershed":50},"words":true},{"name":"amount","column":2,"kind":"typed","conventions":null,"words":false},{"name":"day","column":3,"kind":"typed","conventions":null,"words":false},{"name":"sku","column":4,"kind":"computed","conventions":{"decimal_comma":null,"date_order":null,"date_format":null,"only_date_format":false,"doubt_points":false,"watershed":50},"words":true}],"checks":[{"name":"positive","message":"This must hold: amount > 0","columns":["amount"],"unique":[],"settings":"{\"rule\": {\"name\": \"positive\", \"check\": [\"formula\", \"amount > 0\", {}], \"unique\": [\"list\"], \"where\": null, \"group\": \"default\", \"description\": \"\"}, \"set\": null, \"functions\": {}}"}],"ignored":[]}');
CREATE TABLE review_sets (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	space_id INTEGER NOT NULL, 
	name TEXT NOT NULL, 
	first_name TEXT NOT NULL, 
	code TEXT NOT NULL, 
	definition JSON NOT NULL, 
	revision INTEGER NOT NULL, 
	disabled BOOLEAN NOT NULL, 
	columns_made INTEGER NOT NULL, 
	rows_made BIGINT NOT NULL, 
	counts JSON NOT NULL, 
	last_change INTEGER NOT NULL, 
	last_load JSON, 
	CONSTRAINT uq_review_sets_space_id_code UNIQUE (space_id, code), 
	CONSTRAINT fk_review_sets_space_id FOREIGN KEY(space_id) REFERENCES spaces (id) ON DELETE CASCADE
);
INSERT INTO "review_sets" VALUES(1,1,'invoices','invoices','invoices','{"name": "invoices", "description": "", "retention_days": 30, "columns": [{"id": 1, "name": "invoice", "code": "invoice", "heading": "invoice", "type": "string", "description": "", "visibility": "visible", "editable": true, "lookup": null}, {"id": 2, "name": "amount", "code": "amount", "heading": "amount", "type": "decimal", "description": "", "visibility": "visible", "editable": true, "lookup": null}, {"id": 3, "name": "day", "code": "day", "heading": "day", "type": "date", "description": "", "visibility": "visible", "editable": true, "lookup": null}, {"id": 4, "name": "sku", "code": "sku", "heading": "sku", "type": "string", "description": "", "visibility": "visible", "editable": true, "lookup": null}], "key": ["invoice"], "batch_by": null, "own_approval": true}',1,0,4,2,'[["new", false, true, 1], ["approved", false, false, 1]]',5,'["2027-01-04T19:06:01.553089", 2]');
CREATE TABLE roles (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	space_id INTEGER NOT NULL, 
	user_id INTEGER, 
	group_id INTEGER, 
	role TEXT NOT NULL, 
	CONSTRAINT fk_roles_space_id FOREIGN KEY(space_id) REFERENCES spaces (id) ON DELETE CASCADE, 
	CONSTRAINT fk_roles_user_id FOREIGN KEY(user_id) REFERENCES users (id) ON DELETE CASCADE, 
	CONSTRAINT fk_roles_group_id FOREIGN KEY(group_id) REFERENCES groups (id) ON DELETE CASCADE
);
INSERT INTO "roles" VALUES(1,1,NULL,1,'designer');
CREATE TABLE run_totals (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	plan_id INTEGER NOT NULL, 
	status TEXT NOT NULL, 
	runs BIGINT NOT NULL, 
	seconds FLOAT NOT NULL, 
	CONSTRAINT fk_run_totals_plan_id FOREIGN KEY(plan_id) REFERENCES plans (id) ON DELETE CASCADE, 
	CONSTRAINT uq_run_totals_plan_id_status UNIQUE (plan_id, status)
);
CREATE TABLE runs (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	space_id INTEGER NOT NULL, 
	workflow TEXT NOT NULL, 
	document TEXT NOT NULL, 
	started_by TEXT NOT NULL, 
	status TEXT NOT NULL, 
	"key" TEXT NOT NULL, 
	cause TEXT NOT NULL, 
	zone TEXT NOT NULL, 
	queue TEXT NOT NULL, 
	parameters JSON NOT NULL, 
	log JSON NOT NULL, 
	scores JSON NOT NULL, 
	outcome JSON NOT NULL, 
	intake JSON NOT NULL, 
	batches JSON NOT NULL, 
	setbacks JSON NOT NULL, 
	version INTEGER NOT NULL, 
	depth INTEGER NOT NULL, 
	priority INTEGER NOT NULL, 
	attempt INTEGER NOT NULL, 
	publishing BOOLEAN NOT NULL, 
	official BOOLEAN NOT NULL, 
	serial BOOLEAN NOT NULL, 
	refresh BOOLEAN NOT NULL, 
	queued_at DATETIME NOT NULL, 
	scheduled_for DATETIME NOT NULL, 
	workflow_id INTEGER, 
	user_id INTEGER, 
	plan_id INTEGER, 
	schedule_id INTEGER, 
	server TEXT, 
	waiting_for TEXT, 
	started_at DATETIME, 
	run_time DATETIME, 
	not_before DATETIME, 
	progress FLOAT, 
	seconds FLOAT, 
	CONSTRAINT fk_runs_space_id FOREIGN KEY(space_id) REFERENCES spaces (id) ON DELETE CASCADE, 
	CONSTRAINT fk_runs_workflow_id FOREIGN KEY(workflow_id) REFERENCES workflows (id) ON DELETE SET NULL, 
	CONSTRAINT fk_runs_user_id FOREIGN KEY(user_id) REFERENCES users (id) ON DELETE SET NULL, 
	CONSTRAINT fk_runs_plan_id FOREIGN KEY(plan_id) REFERENCES plans (id) ON DELETE SET NULL, 
	CONSTRAINT fk_runs_schedule_id FOREIGN KEY(schedule_id) REFERENCES schedules (id) ON DELETE SET NULL
);
INSERT INTO "runs" VALUES(1,1,'count','{
 "steps": {
  "all": {
   "type": "source",
   "dataset": "orders"
  },
  "checked": {
   "type": "validate",
   "input": "all",
   "rules": [
    {
     "name": "positive",
     "check": "amount > 0"
    }
   ]
  },
  "file": {
   "type": "export",
   "input": "checked.passing",
   "file": "good.csv"
  }
 }
}','the command line','done','da6c4796d30a415caee09d9cc8969b92','command','UTC','default','{}','[{"time": "2027-01-04T19:05:50.029240Z", "step": null, "text": "Queued by the command line."}, {"time": "2027-01-04T19:05:51.206857Z", "step": null, "text": "Started version 1."}, {"time": "2027-01-04T19:05:59.790710Z", "step": null, "text": "Computing."}, {"time": "2027-01-04T19:06:00.000319Z", "step": null, "text": "Publishing."}, {"time": "2027-01-04T19:06:00.095019Z", "step": "all", "text": "Read 3 rows from dataset ''orders''."}, {"time": "2027-01-04T19:06:00.095126Z", "step": "file", "text": "Wrote 1 row to good.csv."}, {"time": "2027-01-04T19:06:00.095138Z", "step": null, "text": "Done."}]','[{"step": "checked", "rule": null, "group": "default", "rows": 3, "passed": 1, "failed": 2, "skipped": 0, "score": 0.3333333333333333, "status": "red", "passed_weight": null, "failed_weight": null, "weighted_score": null}, {"step": "checked", "rule": "positive", "group": "default", "rows": 3, "passed": 1, "failed": 2, "skipped": 0, "score": 0.3333333333333333, "status": "red", "passed_weight": null, "failed_weight": null, "weighted_score": null}]','{"problems": [], "trace": [{"step": "all", "rows_in": 0, "ports": {"rows": 3, "rejected": 0}, "fates": {"read": 3}}, {"step": "checked", "rows_in": 3, "ports": {"passing": 1, "failing": 2, "all": 3, "by_rule": 1, "by_group": 1, "by_rule_unpivoted": 5, "by_group_unpivoted": 5}, "fates": {"filtered": 2}}, {"step": "file", "rows_in": 1, "ports": {}, "fates": {"written": 1}}], "step_seconds": {"all": 0.137, "checked": 0.072, "file": 0.017}, "shared_seconds": 0.314, "sources": [{"step": "all", "file": "dataset ''orders''", "rows": 3, "rejected": 0, "empty_lines": 0, "detected": {"batches": "1"}}], "outputs": [{"number": 0, "step": "file", "name": "good.csv", "rows": 1, "bytes": 51}], "rules": [{"step": "checked", "rule": "positive", "group": "default", "rows": 3, "passed": 1, "failed": 2, "skipped": 0, "score": 0.3333333333333333, "status": "red", "passed_weight": null, "failed_weight": null, "weighted_score": null}], "groups": [{"step": "checked", "rule": null, "group": "default", "rows": 3, "passed": 1, "failed": 2, "skipped": 0, "score": 0.3333333333333333, "status": "red", "passed_weight": null, "failed_weight": null, "weighted_score": null}], "notes": [], "charts": [], "reports": []}','{"taken": {}, "only": {}}','{"all": {"1e73e57930b75648": [1]}}','[]',1,0,0,1,1,1,0,0,'2027-01-04 19:05:50.029227','2027-01-04 19:05:50.028247',2,NULL,2,NULL,'server 9536 a277be',NULL,'2027-01-04 19:05:51.206842','2027-01-04 19:05:51.206848',NULL,NULL,8.888);
CREATE TABLE schedules (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	plan_id INTEGER NOT NULL, 
	kind TEXT NOT NULL, 
	enabled BOOLEAN NOT NULL, 
	settings JSON NOT NULL, 
	last_batch INTEGER NOT NULL, 
	next_at DATETIME, 
	CONSTRAINT fk_schedules_plan_id FOREIGN KEY(plan_id) REFERENCES plans (id) ON DELETE CASCADE
);
INSERT INTO "schedules" VALUES(1,1,'periodic',1,'{"when": "0 6 * * *", "zone": "UTC", "parameters": {}, "missed": "auto", "overlap": "wait", "refresh": false, "enabled": true}',0,'2027-01-05 06:00:00.000000');
CREATE TABLE settings (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	name TEXT NOT NULL, 
	value JSON NOT NULL, 
	CONSTRAINT uq_settings_name UNIQUE (name)
);
INSERT INTO "settings" VALUES(1,'watershed','{"value": 1930}');
CREATE TABLE shared_views (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	view_id INTEGER NOT NULL, 
	space_id INTEGER NOT NULL, 
	name TEXT NOT NULL, 
	CONSTRAINT fk_shared_views_space_id FOREIGN KEY(space_id) REFERENCES spaces (id) ON DELETE CASCADE, 
	CONSTRAINT fk_shared_views_view_id FOREIGN KEY(view_id) REFERENCES views (id) ON DELETE CASCADE, 
	CONSTRAINT uq_shared_views_space_id_name UNIQUE (space_id, name)
);
INSERT INTO "shared_views" VALUES(1,1,3,'everybody');
CREATE TABLE sources (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	dataset_id INTEGER NOT NULL, 
	name TEXT NOT NULL, 
	external_label TEXT NOT NULL, 
	is_default BOOLEAN NOT NULL, 
	settings JSON NOT NULL, 
	spellings JSON NOT NULL, position JSON DEFAULT '{}' NOT NULL, refresh_seconds INTEGER, refreshed_at DATETIME, refresh_error TEXT, 
	CONSTRAINT fk_sources_dataset_id FOREIGN KEY(dataset_id) REFERENCES datasets (id) ON DELETE CASCADE, 
	CONSTRAINT uq_sources_dataset_id_name UNIQUE (dataset_id, name), 
	CONSTRAINT uq_sources_external_label UNIQUE (external_label)
);
INSERT INTO "sources" VALUES(1,1,'default','orders-default-8a506f29',1,'{}','{"f17a7772b92a": {"decimal_comma": false}}','{}',NULL,NULL,NULL);
INSERT INTO "sources" VALUES(2,1,'shop','orders-shop-6eee5166',0,'{"delimiter": ";", "locale": "de-DE"}','{}','{}',NULL,NULL,NULL);
INSERT INTO "sources" VALUES(3,2,'default','people-default-a462b0e3',1,'{}','{}','{}',NULL,NULL,NULL);
INSERT INTO "sources" VALUES(4,3,'default','codes-default-a39807d0',1,'{}','{}','{}',NULL,NULL,NULL);
CREATE TABLE spaces (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	environment_id INTEGER NOT NULL, 
	name TEXT NOT NULL, 
	description TEXT NOT NULL, odata BOOLEAN DEFAULT 0 NOT NULL, 
	CONSTRAINT fk_spaces_environment_id FOREIGN KEY(environment_id) REFERENCES environments (id) ON DELETE CASCADE, 
	CONSTRAINT uq_spaces_environment_id_name UNIQUE (environment_id, name)
);
INSERT INTO "spaces" VALUES(1,1,'default','',0);
INSERT INTO "spaces" VALUES(2,2,'default','',0);
INSERT INTO "spaces" VALUES(3,1,'finance','Another team',0);
CREATE TABLE storage (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	place TEXT NOT NULL
);
INSERT INTO "storage" VALUES(1,'');
CREATE TABLE system_grants (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	system_id INTEGER NOT NULL, 
	user_id INTEGER, 
	group_id INTEGER, 
	CONSTRAINT fk_system_grants_system_id FOREIGN KEY(system_id) REFERENCES systems (id) ON DELETE CASCADE, 
	CONSTRAINT fk_system_grants_user_id FOREIGN KEY(user_id) REFERENCES users (id) ON DELETE CASCADE, 
	CONSTRAINT fk_system_grants_group_id FOREIGN KEY(group_id) REFERENCES groups (id) ON DELETE CASCADE
);
INSERT INTO "system_grants" VALUES(1,1,NULL,1);
CREATE TABLE system_pins (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	system_id INTEGER NOT NULL, 
	space_id INTEGER NOT NULL, 
	user_id INTEGER, 
	use TEXT NOT NULL, 
	CONSTRAINT fk_system_pins_system_id FOREIGN KEY(system_id) REFERENCES systems (id) ON DELETE CASCADE, 
	CONSTRAINT fk_system_pins_space_id FOREIGN KEY(space_id) REFERENCES spaces (id) ON DELETE CASCADE, 
	CONSTRAINT fk_system_pins_user_id FOREIGN KEY(user_id) REFERENCES users (id) ON DELETE CASCADE
);
INSERT INTO "system_pins" VALUES(1,1,1,NULL,'fe390fa70a61c97d261d70e531a390affe2e5c4244c875d685297641e736ae3b');
CREATE TABLE systems (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	environment_id INTEGER NOT NULL, 
	name TEXT NOT NULL, 
	description TEXT NOT NULL, 
	kind TEXT NOT NULL, 
	settings JSON NOT NULL, 
	credentials JSON NOT NULL, 
	sealed BLOB, 
	changed_at DATETIME NOT NULL, 
	CONSTRAINT fk_systems_environment_id FOREIGN KEY(environment_id) REFERENCES environments (id) ON DELETE CASCADE, 
	CONSTRAINT uq_systems_environment_id_name UNIQUE (environment_id, name)
);
INSERT INTO "systems" VALUES(1,1,'warehouse','','postgresql','{"timeout": 30, "query_timeout": 3600, "host": "localhost", "port": 5432, "database": "sales", "user": "etl", "options": ""}','["password"]',X'67414141414142724F2D32415058614465365061444A424D79466B74324E6F6E634853434C54584974496C5A346C72367177455F47556733752D4F627466744B7A6F6C755859556A704A4D7341714E366E4F776C7654555A763073566269595046516F41567A3930774E767372585F737972323955666465374453786545394E556A48565773716A5538596B','2027-01-04 19:05:36.368737');
CREATE TABLE tags (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	environment_id INTEGER NOT NULL, 
	name TEXT NOT NULL, 
	parent TEXT, 
	description TEXT NOT NULL, 
	CONSTRAINT fk_tags_environment_id FOREIGN KEY(environment_id) REFERENCES environments (id) ON DELETE CASCADE, 
	CONSTRAINT uq_tags_environment_id_name UNIQUE (environment_id, name)
);
INSERT INTO "tags" VALUES(1,1,'sku',NULL,'');
CREATE TABLE tokens (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	user_id INTEGER NOT NULL, 
	name TEXT, 
	digest TEXT NOT NULL, 
	created_at DATETIME NOT NULL, 
	expires_at DATETIME, 
	CONSTRAINT fk_tokens_user_id FOREIGN KEY(user_id) REFERENCES users (id) ON DELETE CASCADE, 
	CONSTRAINT uq_tokens_digest UNIQUE (digest)
);
INSERT INTO "tokens" VALUES(1,2,'reports','1706fcb016aab1fcfe0c37690bdf6c4b6f101d3496a7db299d1a2d09a1f3f658','2027-01-04 19:05:36.066553',NULL);
CREATE TABLE trainings (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	environment_id INTEGER NOT NULL, 
	name TEXT NOT NULL, 
	tag TEXT NOT NULL, 
	fingerprint JSON NOT NULL, 
	threshold FLOAT NOT NULL, 
	enabled BOOLEAN NOT NULL, 
	CONSTRAINT fk_trainings_environment_id FOREIGN KEY(environment_id) REFERENCES environments (id) ON DELETE CASCADE, 
	CONSTRAINT uq_trainings_environment_id_name UNIQUE (environment_id, name)
);
INSERT INTO "trainings" VALUES(1,1,'sku from codes.sku','sku','{"shapes": {"a-9": 1.0}, "lengths": {"12": 1.0}, "pairs": {"333": 0.375, "491": 0.125, "109": 0.125, "431": 0.125, "24": 0.125, "404": 0.125}}',0.9,1);
CREATE TABLE users (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	name TEXT NOT NULL, 
	full_name TEXT NOT NULL, 
	password_hash TEXT NOT NULL, 
	administrator BOOLEAN NOT NULL, 
	disabled BOOLEAN NOT NULL, 
	rights JSON NOT NULL, 
	CONSTRAINT uq_users_name UNIQUE (name)
);
INSERT INTO "users" VALUES(1,'ada','','$argon2id$v=19$m=65536,t=3,p=4$j0ZthFjpvEyfYdI4bOjQ9A$s7pEJJ3rHmTlDzGHCym7YsFn8G21xAnMQzHM5Yvp/VA',1,0,'[]');
INSERT INTO "users" VALUES(2,'bo','','$argon2id$v=19$m=65536,t=3,p=4$C6q6MomS6buMOnJb+eZ+Ag$Awzs4ucW89kUW97Kpon/2Z6g6KPi3EK+fPaqBM4VCOU',0,0,'[]');
CREATE TABLE views (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	space_id INTEGER NOT NULL, 
	name TEXT NOT NULL, 
	summary TEXT NOT NULL, 
	document TEXT NOT NULL, 
	output TEXT NOT NULL, 
	CONSTRAINT fk_views_space_id FOREIGN KEY(space_id) REFERENCES spaces (id) ON DELETE CASCADE, 
	CONSTRAINT uq_views_space_id_name UNIQUE (space_id, name)
);
INSERT INTO "views" VALUES(1,1,'everybody','','{
 "steps": {
  "people": {
   "type": "source",
   "dataset": "people"
  }
 }
}','people');
CREATE TABLE watermarks (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	space_id INTEGER NOT NULL, 
	reader TEXT NOT NULL, 
	origin TEXT NOT NULL, 
	value JSON NOT NULL, 
	changed_at DATETIME NOT NULL, 
	CONSTRAINT fk_watermarks_space_id FOREIGN KEY(space_id) REFERENCES spaces (id) ON DELETE CASCADE, 
	CONSTRAINT uq_watermarks_space_id_reader_origin UNIQUE (space_id, reader, origin)
);
INSERT INTO "watermarks" VALUES(1,1,'/srv/sales.yaml: in','dc9f7eb0b9f4015dce5ef8e3174a5885c80bba4209bfb255767cfefd388174ac','{"watermark": {"column": "id", "value": ["int", "7"], "start": ["NoneType", "None"], "seen": ["31fd92d5452b678431fd92d5452b6784"], "digested": [["id"], ["id"]]}}','2027-01-04 19:05:41.748888');
CREATE TABLE webhooks (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	space_id INTEGER NOT NULL, 
	name TEXT NOT NULL, 
	host TEXT NOT NULL, 
	sealed BLOB NOT NULL, 
	CONSTRAINT fk_webhooks_space_id FOREIGN KEY(space_id) REFERENCES spaces (id) ON DELETE CASCADE
);
INSERT INTO "webhooks" VALUES(1,1,'chat','localhost',X'67414141414142724F2D326164567A50326F327347447776786A7859504D686E5070514D50396242696636494446396973424656633037464B327A6F6E6C46473935735A305245766F72704C534C516A385A38644B44733741774F4E31624C6264457074564B5959676773474872425F505A3265706A34574F3844374C5049544D716A6D6E4F6A5032616B624F6961704F315243364666695A416668437A4256376C5643474655354934666A64497465397A746F5677773D');
CREATE TABLE workers (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	name TEXT NOT NULL, 
	lease_until DATETIME NOT NULL, 
	CONSTRAINT uq_workers_name UNIQUE (name)
);
CREATE TABLE workflows (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	space_id INTEGER NOT NULL, 
	name TEXT NOT NULL, 
	version INTEGER NOT NULL, 
	document TEXT NOT NULL, 
	saved_at DATETIME NOT NULL, saved_by TEXT DEFAULT '' NOT NULL, folder TEXT DEFAULT '' NOT NULL, 
	CONSTRAINT fk_workflows_space_id FOREIGN KEY(space_id) REFERENCES spaces (id) ON DELETE CASCADE, 
	CONSTRAINT uq_workflows_space_id_name_version UNIQUE (space_id, name, version)
);
INSERT INTO "workflows" VALUES(1,1,'check',1,'{
 "steps": {
  "new": {
   "type": "source",
   "dataset": "orders",
   "batches": "unprocessed"
  },
  "corrected": {
   "type": "apply_corrections",
   "input": "new",
   "review_set": "invoices"
  },
  "checked": {
   "type": "validate",
   "input": "corrected",
   "rules": [
    {
     "name": "positive",
     "check": "amount > 0"
    }
   ]
  },
  "send": {
   "type": "send_to_review",
   "input": "checked.failing",
   "review_set": "invoices",
   "key": "invoice"
  },
  "issues": {
   "type": "record_issues",
   "input": "checked.failing",
   "review_set": "invoices",
   "key": "invoice"
  },
  "good": {
   "type": "snapshot",
   "input": "checked.passing",
   "dataset": "good"
  }
 }
}','2027-01-04 19:05:43.797753','','');
INSERT INTO "workflows" VALUES(2,1,'count',1,'{
 "steps": {
  "all": {
   "type": "source",
   "dataset": "orders"
  },
  "checked": {
   "type": "validate",
   "input": "all",
   "rules": [
    {
     "name": "positive",
     "check": "amount > 0"
    }
   ]
  },
  "file": {
   "type": "export",
   "input": "checked.passing",
   "file": "good.csv"
  }
 }
}','2027-01-04 19:05:44.331417','','');
INSERT INTO "workflows" VALUES(3,1,'guarded',1,'{
 "steps": {
  "in": {
   "type": "source",
   "system": "warehouse",
   "table": "orders"
  },
  "own": {
   "type": "script",
   "inputs": [
    "in"
   ],
   "code": "def main(table):\n    return table\n"
  },
  "out": {
   "type": "export",
   "input": "own",
   "file": "orders.csv.zip",
   "password": {
    "stored": "supplier"
   }
  }
 }
}','2027-01-04 19:05:44.764039','','');
CREATE INDEX ix_events_space_id ON events (space_id);
CREATE INDEX ix_deliveries_due_at ON deliveries (due_at);
CREATE INDEX ix_runs_workflow_id ON runs (workflow_id);
CREATE INDEX ix_runs_status ON runs (status);
CREATE INDEX ix_runs_space_id_queued_at ON runs (space_id, queued_at);
CREATE INDEX ix_runs_plan_id_scheduled_for ON runs (plan_id, scheduled_for);
CREATE INDEX ix_review_changes_set_id ON review_changes (set_id);
CREATE INDEX ix_review_history_set_id_row ON review_history (set_id, "row");
CREATE INDEX ix_review_history_change ON review_history (change);
CREATE INDEX ix_review_corrections_set_id_row ON review_corrections (set_id, "row");
CREATE INDEX ix_review_exceptions_key ON review_exceptions ("key");
CREATE INDEX ix_review_purged_key ON review_purged ("key");
CREATE INDEX ix_review_issues_set_id_status ON review_issues (set_id, status);
CREATE INDEX ix_review_issues_key ON review_issues ("key");
CREATE INDEX ix_review_comments_issue_id ON review_comments (issue_id);
CREATE INDEX review_rows_1_key ON review_rows_1  (key) ;
CREATE INDEX review_rows_1_new_key ON review_rows_1  (new_key) WHERE new_key IS NOT NULL;
CREATE INDEX review_rows_1_status ON review_rows_1  (status, id) ;
CREATE INDEX review_rows_1_order ON review_rows_1  (id, status, deleted) ;
CREATE INDEX review_rows_1_faulty ON review_rows_1  (id, status, deleted) WHERE problems IS NOT NULL;
CREATE INDEX review_rows_1_changed ON review_rows_1  (id) WHERE sent IS NOT NULL;
DELETE FROM "sqlite_sequence";
INSERT INTO "sqlite_sequence" VALUES('environments',2);
INSERT INTO "sqlite_sequence" VALUES('spaces',3);
INSERT INTO "sqlite_sequence" VALUES('queues',2);
INSERT INTO "sqlite_sequence" VALUES('storage',1);
INSERT INTO "sqlite_sequence" VALUES('events',64);
INSERT INTO "sqlite_sequence" VALUES('users',2);
INSERT INTO "sqlite_sequence" VALUES('groups',1);
INSERT INTO "sqlite_sequence" VALUES('group_members',1);
INSERT INTO "sqlite_sequence" VALUES('roles',1);
INSERT INTO "sqlite_sequence" VALUES('settings',1);
INSERT INTO "sqlite_sequence" VALUES('encryption_keys',1);
INSERT INTO "sqlite_sequence" VALUES('key_grants',1);
INSERT INTO "sqlite_sequence" VALUES('tokens',1);
INSERT INTO "sqlite_sequence" VALUES('systems',1);
INSERT INTO "sqlite_sequence" VALUES('system_grants',1);
INSERT INTO "sqlite_sequence" VALUES('publications',7);
INSERT INTO "sqlite_sequence" VALUES('datasets',5);
INSERT INTO "sqlite_sequence" VALUES('sources',4);
INSERT INTO "sqlite_sequence" VALUES('batches',5);
INSERT INTO "sqlite_sequence" VALUES('tags',1);
INSERT INTO "sqlite_sequence" VALUES('trainings',1);
INSERT INTO "sqlite_sequence" VALUES('label_sets',1);
INSERT INTO "sqlite_sequence" VALUES('views',1);
INSERT INTO "sqlite_sequence" VALUES('shared_views',1);
INSERT INTO "sqlite_sequence" VALUES('duplicate_stores',1);
INSERT INTO "sqlite_sequence" VALUES('duplicate_revisions',3);
INSERT INTO "sqlite_sequence" VALUES('duplicate_decisions',1);
INSERT INTO "sqlite_sequence" VALUES('duplicate_changes',1);
INSERT INTO "sqlite_sequence" VALUES('watermarks',1);
INSERT INTO "sqlite_sequence" VALUES('erasures',1);
INSERT INTO "sqlite_sequence" VALUES('blocked_keys',1);
INSERT INTO "sqlite_sequence" VALUES('workflows',3);
INSERT INTO "sqlite_sequence" VALUES('plans',3);
INSERT INTO "sqlite_sequence" VALUES('system_pins',1);
INSERT INTO "sqlite_sequence" VALUES('approved_scripts',1);
INSERT INTO "sqlite_sequence" VALUES('key_pins',1);
INSERT INTO "sqlite_sequence" VALUES('workers',1);
INSERT INTO "sqlite_sequence" VALUES('runs',1);
INSERT INTO "sqlite_sequence" VALUES('processed',1);
INSERT INTO "sqlite_sequence" VALUES('review_sets',1);
INSERT INTO "sqlite_sequence" VALUES('review_rulebooks',1);
INSERT INTO "sqlite_sequence" VALUES('review_changes',5);
INSERT INTO "sqlite_sequence" VALUES('review_issues',2);
INSERT INTO "sqlite_sequence" VALUES('review_members',1);
INSERT INTO "sqlite_sequence" VALUES('review_history',2);
INSERT INTO "sqlite_sequence" VALUES('review_corrections',1);
INSERT INTO "sqlite_sequence" VALUES('review_exceptions',1);
INSERT INTO "sqlite_sequence" VALUES('review_comments',1);
INSERT INTO "sqlite_sequence" VALUES('mail_servers',1);
INSERT INTO "sqlite_sequence" VALUES('needs',1);
INSERT INTO "sqlite_sequence" VALUES('schedules',1);
INSERT INTO "sqlite_sequence" VALUES('deadlines',1);
INSERT INTO "sqlite_sequence" VALUES('webhooks',1);
INSERT INTO "sqlite_sequence" VALUES('automations',1);
INSERT INTO "sqlite_sequence" VALUES('exposures',1);
COMMIT;
