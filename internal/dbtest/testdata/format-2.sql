-- From pg_dump --inserts, without its session settings and schema names.
CREATE TABLE agenda_format (
    version bigint NOT NULL
);
CREATE TABLE agenda_garbage (
    scope text NOT NULL,
    record_set text NOT NULL,
    reserved_until bigint NOT NULL
);
CREATE TABLE agenda_heads (
    scope text NOT NULL,
    kind text NOT NULL,
    generation bigint NOT NULL,
    revision bigint NOT NULL,
    pruned bigint NOT NULL,
    record_set text DEFAULT ''::text NOT NULL,
    reserved_until bigint DEFAULT 0 NOT NULL,
    change_id bigint DEFAULT 0 NOT NULL
);
CREATE TABLE agenda_records (
    scope text NOT NULL,
    record_set text NOT NULL,
    key text NOT NULL,
    revision bigint NOT NULL,
    wake bigint,
    value text NOT NULL,
    holder text
);
INSERT INTO agenda_format VALUES (2);
INSERT INTO agenda_heads VALUES ('project', 'tasks', 678511699348061356, 1, 0, '55kwbnk2wmng', 0, 738);
INSERT INTO agenda_heads VALUES ('project', 'timers', 168741591500851123, 6, 0, '1a5hwgz4tmlv', 0, 744);
INSERT INTO agenda_heads VALUES ('project', 'stopwatches', 8401099631163158863, 3, 0, '1rtsl9urhz87j', 0, 747);
INSERT INTO agenda_records VALUES ('project', '55kwbnk2wmng', '3b0ec1b0-e7d2-5e15-af41-349002b158b8', 1, NULL, '{"id":"3b0ec1b0-e7d2-5e15-af41-349002b158b8","title":"Imported item","createdAt":"2027-01-07T16:53:32.918Z","updatedAt":"2027-01-07T16:53:32.918Z","status":"ready","history":"","source":"TODO.md","sourceAliases":"WyR_SWzalfkSh44myNpjwxtvLvdtR8T847DEQpj8","sourceDigest":"KJWFAAAAAAAAAAAAHmUyAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAA","dependencyIds":[],"activity":[{"at":"2027-01-07T16:53:32.918Z","by":"person","kind":"created"}],"number":1}', NULL);
INSERT INTO agenda_records VALUES ('project', '55kwbnk2wmng', '1ec43729-d583-414f-b8e2-01a443aebfb8', 1, 4102531200000, '{"id":"1ec43729-d583-414f-b8e2-01a443aebfb8","key":"launch","title":"Launch é 😀","description":"Two\nlines.","acceptanceCriteria":["It works."],"priority":"high","type":"feature","links":["https://example.com/"],"steps":["One"],"context":["main.go"],"constraints":["No downtime"],"outOfScope":["Billing"],"verification":["make test"],"edgeCases":["Empty"],"milestone":"v2","due":"2100-01-02T00:00:00.000Z","createdAt":"2027-01-07T16:53:32.979Z","updatedAt":"2027-01-07T16:53:32.979Z","status":"ready","history":"","dependencyIds":[],"activity":[{"at":"2027-01-07T16:53:32.979Z","by":"agent-1","kind":"created"}],"wakeups":[{"id":"takczHzt5","kind":"overdue","at":"2100-01-02T00:00:00.000Z","to":"agent-1"}],"number":3}', NULL);
INSERT INTO agenda_records VALUES ('project', '55kwbnk2wmng', '4ce99f2c-b369-439b-a5e9-9d8e66b6890e', 1, 1799340813186, '{"id":"4ce99f2c-b369-439b-a5e9-9d8e66b6890e","key":"api","title":"Add the API","milestone":"v2","parentId":"1ec43729-d583-414f-b8e2-01a443aebfb8","owner":"agent-1","claimedAt":"2027-01-07T16:53:33.166Z","claimExpiresAt":"2027-01-07T18:53:33.186Z","createdAt":"2027-01-07T16:53:32.979Z","updatedAt":"2027-01-07T16:53:33.186Z","startedAt":"2027-01-07T16:53:33.166Z","inProgressSince":"2027-01-07T16:53:33.166Z","status":"in_progress","history":"[2027-01-07T16:53:33.186Z] Question: REST or RPC?\n[2027-01-07T16:53:33.186Z] Answer: REST.","lastEntryBy":"person","dependencyIds":[],"activity":[{"at":"2027-01-07T16:53:32.979Z","by":"agent-1","kind":"created"},{"at":"2027-01-07T16:53:33.166Z","by":"agent-1","kind":"edited","detail":"question"},{"at":"2027-01-07T16:53:33.166Z","by":"agent-1","kind":"status","detail":"in_progress"},{"at":"2027-01-07T16:53:33.166Z","by":"agent-1","kind":"claimed"},{"at":"2027-01-07T16:53:33.186Z","by":"person","kind":"answered"}],"wakeups":[{"id":"sagHBbEpn","kind":"answered","at":"2027-01-07T16:53:33.186Z","to":"agent-1","by":"person","text":"Question: REST or RPC?\nAnswer: REST."}],"number":4}', NULL);
INSERT INTO agenda_records VALUES ('project', '55kwbnk2wmng', 'ded93fb3-dbf6-4e08-8ec9-4f72998b43fc', 1, 1799340812979, '{"id":"ded93fb3-dbf6-4e08-8ec9-4f72998b43fc","key":"docs","title":"Write the docs","milestone":"v2","assignee":"agent-2","notBefore":"2100-01-01T00:00:00.000Z","parentId":"1ec43729-d583-414f-b8e2-01a443aebfb8","createdAt":"2027-01-07T16:53:32.979Z","updatedAt":"2027-01-07T16:53:32.979Z","status":"ready","history":"","dependencyIds":["4ce99f2c-b369-439b-a5e9-9d8e66b6890e"],"activity":[{"at":"2027-01-07T16:53:32.979Z","by":"agent-1","kind":"created"}],"wakeups":[{"id":"0K3ds6IYO","kind":"assigned","at":"2027-01-07T16:53:32.979Z","to":"agent-2","by":"agent-1"},{"id":"VqbhBMoru","kind":"not_before","at":"2100-01-01T00:00:00.000Z","to":"agent-1"}],"number":5}', NULL);
INSERT INTO agenda_records VALUES ('project', '55kwbnk2wmng', '45c081fa-78b9-464c-8b80-bf0dd599d026', 1, NULL, '{"id":"45c081fa-78b9-464c-8b80-bf0dd599d026","key":"logo","title":"Draw the logo","milestone":"v2","question":"Blue or green?","askedBy":"agent-1","parentId":"1ec43729-d583-414f-b8e2-01a443aebfb8","owner":"agent-1","claimedAt":"2027-01-07T16:53:33.207Z","claimRemainingMs":7200000,"createdAt":"2027-01-07T16:53:32.979Z","updatedAt":"2027-01-07T16:53:33.207Z","startedAt":"2027-01-07T16:53:33.207Z","inProgressSince":"2027-01-07T16:53:33.207Z","status":"in_progress","history":"","dependencyIds":[],"activity":[{"at":"2027-01-07T16:53:32.979Z","by":"agent-1","kind":"created"},{"at":"2027-01-07T16:53:33.207Z","by":"agent-1","kind":"edited","detail":"question"},{"at":"2027-01-07T16:53:33.207Z","by":"agent-1","kind":"status","detail":"in_progress"},{"at":"2027-01-07T16:53:33.207Z","by":"agent-1","kind":"claimed"}],"number":6}', NULL);
INSERT INTO agenda_records VALUES ('project', '55kwbnk2wmng', '0ce507ba-e23c-4d40-843d-c9c122d8bc26', 1, NULL, '{"id":"0ce507ba-e23c-4d40-843d-c9c122d8bc26","key":"spike","title":"Try it","milestone":"v2","parentId":"1ec43729-d583-414f-b8e2-01a443aebfb8","createdAt":"2027-01-07T16:53:32.979Z","updatedAt":"2027-01-07T16:53:33.124Z","startedAt":"2027-01-07T16:53:33.000Z","closedAt":"2027-01-07T16:53:33.124Z","closedBy":"agent-1","timeSpentMs":124,"status":"done","history":"[2027-01-07T16:53:33.124Z] It works.","lastEntryBy":"agent-1","dependencyIds":[],"activity":[{"at":"2027-01-07T16:53:32.979Z","by":"agent-1","kind":"created"},{"at":"2027-01-07T16:53:33.000Z","by":"agent-1","kind":"status","detail":"in_progress"},{"at":"2027-01-07T16:53:33.000Z","by":"agent-1","kind":"claimed"},{"at":"2027-01-07T16:53:33.124Z","by":"agent-1","kind":"note"},{"at":"2027-01-07T16:53:33.124Z","by":"agent-1","kind":"status","detail":"done"}],"number":7}', NULL);
INSERT INTO agenda_records VALUES ('project', '55kwbnk2wmng', '5d4a4972-0e62-42f0-b45b-0a2c16143866', 1, NULL, '{"id":"5d4a4972-0e62-42f0-b45b-0a2c16143866","key":"draft","title":"Draft it","milestone":"v2","parentId":"1ec43729-d583-414f-b8e2-01a443aebfb8","createdAt":"2027-01-07T16:53:32.979Z","updatedAt":"2027-01-07T16:53:33.144Z","closedAt":"2027-01-07T16:53:33.144Z","closedBy":"agent-1","status":"cancelled","history":"","dependencyIds":[],"activity":[{"at":"2027-01-07T16:53:32.979Z","by":"agent-1","kind":"created"},{"at":"2027-01-07T16:53:33.144Z","by":"agent-1","kind":"status","detail":"cancelled"}],"number":8}', NULL);
INSERT INTO agenda_records VALUES ('project', '55kwbnk2wmng', '#counter', 1, NULL, '8', NULL);
INSERT INTO agenda_records VALUES ('project', '1a5hwgz4tmlv', 'timer-1', 1, 1799340813511, '{"version":2,"id":"timer-1","number":1,"deliveryId":"NN8h6ASl0","reminder":"overdue","caller":"agent-1","duration":1000000,"deadline":"2027-01-07T16:53:33.510865526Z"}', NULL);
INSERT INTO agenda_records VALUES ('project', '1a5hwgz4tmlv', 'timer-2', 2, 4102473600000, '{"version":2,"id":"timer-2","number":2,"deliveryId":"XqZpl6PGG","reminder":"pending","caller":"agent-1","duration":2303132786458437715,"deadline":"2100-01-01T08:00:00Z","timezone":"Europe/Oslo"}', NULL);
INSERT INTO agenda_records VALUES ('project', '1a5hwgz4tmlv', 'timer-3', 3, 3376140813574, '{"version":2,"id":"timer-3","number":3,"deliveryId":"4eTlKWh38","reminder":"interval","caller":"agent-1","duration":1576800000000000000,"deadline":"2076-12-25T16:53:33.573927426Z","repeat":{"rule":"every 50y","zone":"Etc/UTC","anchor":"2027-01-07T16:53:33.573927426Z"},"occurrence":1,"count":2}', NULL);
INSERT INTO agenda_records VALUES ('project', '1a5hwgz4tmlv', 'timer-4', 4, 1835395200000, '{"version":2,"id":"timer-4","number":4,"deliveryId":"pKROAY3Gp","reminder":"cron","caller":"agent-1","duration":36054386395810390,"deadline":"2028-02-29T00:00:00Z","timezone":"Asia/Tokyo","repeat":{"rule":"0 9 29 2 *","zone":"Asia/Tokyo"},"occurrence":1}', NULL);
INSERT INTO agenda_records VALUES ('project', '1a5hwgz4tmlv', 'timer-5', 6, NULL, '{"version":2,"id":"timer-5","number":5,"deliveryId":"0BhG1ttRm","caller":"agent-1","duration":3600000000000,"deadline":"2027-01-07T17:53:33.634680452Z","phase":"cancelled","endedAt":"2027-01-07T16:53:33.663922578Z"}', NULL);
INSERT INTO agenda_records VALUES ('project', '1rtsl9urhz87j', 'stopwatch-1', 1, NULL, '{"id":"stopwatch-1","number":1,"label":"running","startedAt":"2027-01-07T16:53:33.693631837Z"}', NULL);
INSERT INTO agenda_records VALUES ('project', '1rtsl9urhz87j', 'stopwatch-2', 3, NULL, '', NULL);
INSERT INTO agenda_records VALUES ('project', '1rtsl9urhz87j', '#counter', 3, NULL, '2', NULL);
ALTER TABLE ONLY agenda_garbage
    ADD CONSTRAINT agenda_garbage_pkey PRIMARY KEY (scope, record_set);
ALTER TABLE ONLY agenda_heads
    ADD CONSTRAINT agenda_heads_pkey PRIMARY KEY (scope, kind);
ALTER TABLE ONLY agenda_records
    ADD CONSTRAINT agenda_records_pkey PRIMARY KEY (scope, record_set, key);
CREATE INDEX agenda_heads_change_id ON agenda_heads USING btree (change_id);
CREATE INDEX agenda_records_revision ON agenda_records USING btree (scope, record_set, revision);
CREATE INDEX agenda_records_wake ON agenda_records USING btree (wake) WHERE (wake IS NOT NULL);
