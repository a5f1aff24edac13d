CREATE TABLE `session_message` (
          `id` text PRIMARY KEY,
          `session_id` text NOT NULL,
          `type` text NOT NULL,
          `seq` integer NOT NULL,
          `time_created` integer NOT NULL,
          `time_updated` integer NOT NULL,
          `data` text NOT NULL,
          CONSTRAINT `fk_session_message_session_id_session_v2_id_fk` FOREIGN KEY (`session_id`) REFERENCES `session_v2`(`id`) ON DELETE CASCADE
        );
INSERT INTO "session_message" VALUES('msg_2c20922090016RXARxXf6a24xo','ses_d3df6e40dffeOHtKOmE4LcE8dE','user',4,1798551709846,1798551709881,'{"time":{"created":1798551709846},"text":"How many lines does notes.txt have? 请用中文回答。","files":[]}');
INSERT INTO "session_message" VALUES('msg_2c2092a41001LR894mK3yoWaj3','ses_d3df6e40dffeOHtKOmE4LcE8dE','assistant',5,1798551710407,1798551712072,'{"time":{"created":1798551710407,"streamed":1798551711561,"completed":1798551712069},"agent":"build","model":{"id":"m1","providerID":"mock"},"content":[{"type":"text","text":"我先数一下行数。"},{"type":"tool","id":"call_59323e28b6e98874","name":"shell","executed":false,"state":{"status":"completed","input":{"command":"wc -l notes.txt"},"content":[{"type":"text","text":"3 notes.txt\n"}],"metadata":{"status":"completed","truncated":false,"exit":0}},"time":{"created":1798551711339,"ran":1798551711461,"completed":1798551712008}}],"finish":"tool-calls","rawFinish":"tool_calls","cost":0,"tokens":{"input":358,"output":24,"reasoning":0,"cache":{"read":1192,"write":0}}}');
INSERT INTO "session_message" VALUES('msg_2c20931ee001krOPEemjVBKEaJ','ses_d3df6e40dffeOHtKOmE4LcE8dE','assistant',16,1798551712300,1798551712709,'{"time":{"created":1798551712300,"streamed":1798551712665,"completed":1798551712694},"agent":"build","model":{"id":"m1","providerID":"mock"},"content":[{"type":"text","text":"notes.txt 一共有 3 行。"}],"finish":"stop","rawFinish":"stop","cost":0,"tokens":{"input":399,"output":27,"reasoning":0,"cache":{"read":1320,"write":0}}}');
INSERT INTO "session_message" VALUES('msg_2c20933ed0013P8TbHKLMzszIt','ses_d3df6e40dffeOHtKOmE4LcE8dE','idle',21,1798551712749,1798551712762,'{"time":{"created":1798551712749},"outcome":"succeeded"}');
INSERT INTO "session_message" VALUES('msg_2c209b09c001irnXrR29lcUKen','ses_d3df6e40dffeOHtKOmE4LcE8dE','user',24,1798551747630,1798551747657,'{"time":{"created":1798551747630},"text":"Change apple to 苹果 in notes.txt.","files":[]}');
INSERT INTO "session_message" VALUES('msg_2c209bd34001Q7WPnwNSNTSe1Z','ses_d3df6e40dffeOHtKOmE4LcE8dE','assistant',25,1798551748047,1798551749896,'{"time":{"created":1798551748047,"streamed":1798551749348,"completed":1798551749810},"agent":"build","model":{"id":"m1","providerID":"mock"},"content":[{"type":"text","text":"I will read the file first."},{"type":"tool","id":"call_08f3816d9b5ddf5a","name":"read","executed":false,"state":{"status":"completed","input":{"path":"/home/user/project/notes.txt"},"content":[{"type":"text","text":"Read file /home/user/project/notes.txt, lines 1-3\n1: apple\n2: banana\n3: cherry"}],"metadata":{"truncated":false}},"time":{"created":1798551749010,"ran":1798551749201,"completed":1798551749715}}],"finish":"tool-calls","rawFinish":"tool_calls","cost":0,"tokens":{"input":440,"output":30,"reasoning":0,"cache":{"read":1448,"write":0}}}');
INSERT INTO "session_message" VALUES('msg_2c209c5e00012Xm056MJve7gcP','ses_d3df6e40dffeOHtKOmE4LcE8dE','assistant',34,1798551750261,1798551751176,'{"time":{"created":1798551750261,"streamed":1798551750959,"completed":1798551751144},"agent":"build","model":{"id":"m1","providerID":"mock"},"content":[{"type":"text","text":"Now the edit."},{"type":"tool","id":"call_a780821f96f77040","name":"edit","executed":false,"state":{"status":"completed","input":{"path":"/home/user/project/notes.txt","oldString":"apple","newString":"苹果"},"content":[{"type":"text","text":"Edited notes.txt (1 replacement)"}],"metadata":{"files":[{"file":"notes.txt","patch":"Index: notes.txt\n===================================================================\n--- notes.txt\n+++ notes.txt\n@@ -1,3 +1,3 @@\n-apple\n+苹果\n banana\n cherry\n","status":"modified","additions":1,"deletions":1}],"truncated":false}},"time":{"created":1798551750775,"ran":1798551750862,"completed":1798551751122}}],"finish":"tool-calls","rawFinish":"tool_calls","cost":0,"tokens":{"input":481,"output":33,"reasoning":0,"cache":{"read":1576,"write":0}}}');
INSERT INTO "session_message" VALUES('msg_2c209caaf001nIqLMzAwq3qvX9','ses_d3df6e40dffeOHtKOmE4LcE8dE','assistant',43,1798551751403,1798551751620,'{"time":{"created":1798551751403,"streamed":1798551751583,"completed":1798551751611},"agent":"build","model":{"id":"m1","providerID":"mock"},"content":[{"type":"text","text":"Done: the first line now says 苹果."}],"finish":"stop","rawFinish":"stop","cost":0,"tokens":{"input":522,"output":36,"reasoning":0,"cache":{"read":1704,"write":0}}}');
INSERT INTO "session_message" VALUES('msg_2c209cbf900120CJGXbmjmKDgX','ses_d3df6e40dffeOHtKOmE4LcE8dE','idle',48,1798551751673,1798551751682,'{"time":{"created":1798551751673},"outcome":"succeeded"}');
INSERT INTO "session_message" VALUES('msg_2c20a4af2001XCmS5Hph5GeNJn','ses_d3df5bc6fffeGM3PEPXHMBu3I4','user',4,1798551786797,1798551786821,'{"time":{"created":1798551786797},"text":"Print a greeting from the shell. 你好！","files":[]}');
INSERT INTO "session_message" VALUES('msg_2c20a5700001mow7JVaNGp60mH','ses_d3df5bc6fffeGM3PEPXHMBu3I4','assistant',5,1798551787462,1798551788915,'{"time":{"created":1798551787462,"streamed":1798551788396,"completed":1798551788896},"agent":"build","model":{"id":"a1","providerID":"mocka","variant":"default"},"content":[{"type":"text","text":"Running echo."},{"type":"tool","id":"toolu_8462464224088485","name":"shell","executed":false,"state":{"status":"completed","input":{"command":"echo 你好 world"},"content":[{"type":"text","text":"你好 world\n"}],"metadata":{"status":"completed","truncated":false,"exit":0}},"time":{"created":1798551788189,"ran":1798551788315,"completed":1798551788862}}],"finish":"tool-calls","rawFinish":"tool_use","cost":0,"tokens":{"input":563,"output":39,"reasoning":0,"cache":{"read":1832,"write":93}}}');
INSERT INTO "session_message" VALUES('msg_2c20a5e470010uXPLSL7xe8FV7','ses_d3df5bc6fffeGM3PEPXHMBu3I4','assistant',16,1798551789178,1798551789596,'{"time":{"created":1798551789178,"streamed":1798551789544,"completed":1798551789575},"agent":"build","model":{"id":"a1","providerID":"mocka","variant":"default"},"content":[{"type":"text","text":"The shell printed 你好 world."}],"finish":"stop","rawFinish":"end_turn","cost":0,"tokens":{"input":604,"output":42,"reasoning":0,"cache":{"read":1960,"write":100}}}');
INSERT INTO "session_message" VALUES('msg_2c20a6042001G4SW1TIKrrs7Ei','ses_d3df5bc6fffeGM3PEPXHMBu3I4','idle',21,1798551789634,1798551789647,'{"time":{"created":1798551789634},"outcome":"succeeded"}');
CREATE TABLE `session_v2` (
          `id` text PRIMARY KEY,
          `project_id` text NOT NULL,
          `workspace_id` text,
          `parent_id` text,
          `fork_session_id` text,
          `fork_boundary` text,
          `slug` text NOT NULL,
          `directory` text NOT NULL,
          `path` text,
          `title` text,
          `version` text NOT NULL,
          `share_url` text,
          `summary_additions` integer,
          `summary_deletions` integer,
          `summary_files` integer,
          `summary_diffs` text,
          `metadata` text,
          `cost` real DEFAULT 0 NOT NULL,
          `tokens_input` integer DEFAULT 0 NOT NULL,
          `tokens_output` integer DEFAULT 0 NOT NULL,
          `tokens_reasoning` integer DEFAULT 0 NOT NULL,
          `tokens_cache_read` integer DEFAULT 0 NOT NULL,
          `tokens_cache_write` integer DEFAULT 0 NOT NULL,
          `revert` text,
          `permission` text,
          `agent` text,
          `model` text,
          `time_created` integer NOT NULL,
          `time_updated` integer NOT NULL,
          `time_busy` integer,
          `time_idle` integer,
          `time_viewed` integer,
          `idle_outcome` text,
          `time_compacting` integer,
          `time_archived` integer,
          `time_suspended` integer,
          `resume_attempts` integer DEFAULT 0 NOT NULL,
          CONSTRAINT `fk_session_v2_project_id_project_id_fk` FOREIGN KEY (`project_id`) REFERENCES `project`(`id`) ON DELETE CASCADE
        );
INSERT INTO "session_v2" VALUES('ses_d3df6e40dffeOHtKOmE4LcE8dE','b3814c639681fe3db93d07add83625aa4b982052',NULL,NULL,NULL,NULL,'nimble-river','/home/user/project','','Mock title','2.2.5',NULL,NULL,NULL,NULL,NULL,NULL,0.0,2207,153,0,7240,0,NULL,NULL,NULL,NULL,1798551707606,1798551751611,1798551747194,1798551751673,NULL,'succeeded',NULL,NULL,NULL,0);
INSERT INTO "session_v2" VALUES('ses_d3df5bc6fffeGM3PEPXHMBu3I4','b3814c639681fe3db93d07add83625aa4b982052',NULL,NULL,NULL,NULL,'crisp-meadow','/home/user/project','','Mock title','2.2.5',NULL,NULL,NULL,NULL,NULL,NULL,0.0,1174,84,0,3792,193,NULL,NULL,NULL,'{"id":"a1","providerID":"mocka"}',1798551783679,1798551789575,1798551786466,1798551789634,NULL,'succeeded',NULL,NULL,NULL,0);
