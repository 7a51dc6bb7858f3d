-- A store that release 0.1.0 wrote.
PRAGMA journal_mode = WAL;
PRAGMA application_id = 0;
PRAGMA user_version = 0;
BEGIN TRANSACTION;
CREATE TABLE agenda_format (version BIGINT NOT NULL);
INSERT INTO "agenda_format" VALUES(1);
CREATE TABLE agenda_heads (
	scope TEXT NOT NULL, kind TEXT NOT NULL,
	generation BIGINT NOT NULL, revision BIGINT NOT NULL, pruned BIGINT NOT NULL,
	PRIMARY KEY (scope, kind));
INSERT INTO "agenda_heads" VALUES('default','tasks',4376357282961790130,3,0);
INSERT INTO "agenda_heads" VALUES('default','timers',4639404083918472761,4,0);
INSERT INTO "agenda_heads" VALUES('default','stopwatches',1690347559692244049,1,0);
INSERT INTO "agenda_heads" VALUES('other','tasks',7497414200563633934,1,0);
CREATE TABLE agenda_records (
	scope TEXT NOT NULL, kind TEXT NOT NULL, key TEXT NOT NULL,
	revision BIGINT NOT NULL, wake BIGINT, value TEXT NOT NULL,
	PRIMARY KEY (scope, kind, key));
INSERT INTO "agenda_records" VALUES('default','tasks','3bf25b98-8a45-4f46-91c9-c765104dbfce',3,NULL,'{"id":"3bf25b98-8a45-4f46-91c9-c765104dbfce","key":"api","title":"Add the API","owner":"ann","claimedAt":"2027-01-07T15:17:01.132Z","claimExpiresAt":"2027-01-07T17:17:01.132Z","createdAt":"2027-01-07T15:17:01.074Z","updatedAt":"2027-01-07T15:17:01.132Z","status":"in_progress","history":"[2027-01-07T15:17:01.132Z] Routes are done.","dependencyIds":[],"number":1}');
INSERT INTO "agenda_records" VALUES('default','tasks','9f65c9f7-70e1-4cb2-b4a4-dc201dce655a',2,NULL,'{"id":"9f65c9f7-70e1-4cb2-b4a4-dc201dce655a","key":"docs","title":"Write the docs","createdAt":"2027-01-07T15:17:01.103Z","updatedAt":"2027-01-07T15:17:01.103Z","status":"ready","history":"","dependencyIds":["3bf25b98-8a45-4f46-91c9-c765104dbfce"],"number":2}');
INSERT INTO "agenda_records" VALUES('default','timers','timer-1',1,1799335021165,'{"id":"timer-1","number":1,"deliveryId":"IWM8I9UGy","reminder":"Check the build.","caller":"ann","duration":1000000,"deadline":"2027-01-07T15:17:01.164362501Z"}');
INSERT INTO "agenda_records" VALUES('default','timers','timer-2',2,4070908800001,'{"id":"timer-2","number":2,"deliveryId":"19vaBFDHe","reminder":"Far off.","duration":2271573778800066356,"deadline":"2099-01-01T00:00:00Z"}');
INSERT INTO "agenda_records" VALUES('default','timers','timer-3',4,NULL,'{"id":"timer-3","number":3,"deliveryId":"lBr17vckU","duration":3600000000000,"deadline":"2027-01-07T16:17:01.224223329Z","phase":"cancelled","endedAt":"2027-01-07T15:17:01.253883106Z"}');
INSERT INTO "agenda_records" VALUES('default','stopwatches','stopwatch-1',1,NULL,'{"id":"stopwatch-1","number":1,"startedAt":"2027-01-07T15:17:01.277673527Z"}');
INSERT INTO "agenda_records" VALUES('other','tasks','a5c6e6c8-0fc9-4800-a36a-81affd395cbf',1,NULL,'{"id":"a5c6e6c8-0fc9-4800-a36a-81affd395cbf","key":"logo","title":"Draw a logo","createdAt":"2027-01-07T15:17:01.315Z","updatedAt":"2027-01-07T15:17:01.315Z","status":"ready","history":"","dependencyIds":[],"number":1}');
CREATE INDEX agenda_records_revision ON agenda_records (scope, kind, revision);
CREATE INDEX agenda_records_wake ON agenda_records (wake) WHERE wake IS NOT NULL;
COMMIT;
