CREATE TABLE `message` (
          `id` text PRIMARY KEY,
          `session_id` text NOT NULL,
          `time_created` integer NOT NULL,
          `time_updated` integer NOT NULL,
          `data` text NOT NULL,
          CONSTRAINT `fk_message_session_id_session_id_fk` FOREIGN KEY (`session_id`) REFERENCES `session`(`id`) ON DELETE CASCADE
        );
INSERT INTO "message" VALUES('msg_2c20e2cb70018qTzLCu3umbM3u','ses_d3df230bbffeqYkUFmDXIOhy5G',1798552038583,1798552046974,'{"role":"user","time":{"created":1798552038583},"agent":"code","model":{"providerID":"mock","modelID":"m1"},"summary":{"diffs":[]}}');
INSERT INTO "message" VALUES('msg_2c20e40cc001fOZe01tkxc36kE','ses_d3df230bbffeqYkUFmDXIOhy5G',1798552043724,1798552046783,'{"parentID":"msg_2c20e2cb70018qTzLCu3umbM3u","role":"assistant","mode":"code","agent":"code","path":{"cwd":"/home/user/project","root":"/"},"cost":0,"tokens":{"total":1574,"input":358,"output":24,"reasoning":0,"cache":{"write":0,"read":1192}},"modelID":"m1","providerID":"mock","time":{"created":1798552043724,"completed":1798552046779},"finish":"tool-calls"}');
INSERT INTO "message" VALUES('msg_2c20e4d41001ihlUs1BF1ANDeZ','ses_d3df230bbffeqYkUFmDXIOhy5G',1798552046913,1798552048395,'{"parentID":"msg_2c20e2cb70018qTzLCu3umbM3u","role":"assistant","mode":"code","agent":"code","path":{"cwd":"/home/user/project","root":"/"},"cost":0,"tokens":{"total":1746,"input":399,"output":27,"reasoning":0,"cache":{"write":0,"read":1320}},"modelID":"m1","providerID":"mock","time":{"created":1798552046913,"completed":1798552048392},"finish":"stop"}');
INSERT INTO "message" VALUES('msg_2c20ecefa001HtfQYMyo1HHZ7U','ses_d3df230bbffeqYkUFmDXIOhy5G',1798552080122,1798552083640,'{"role":"user","time":{"created":1798552080122},"agent":"code","model":{"providerID":"mock","modelID":"m1"},"summary":{"diffs":[]}}');
INSERT INTO "message" VALUES('msg_2c20ed5fb001Bz5epUp3hHbdk6','ses_d3df230bbffeqYkUFmDXIOhy5G',1798552081916,1798552083097,'{"parentID":"msg_2c20ecefa001HtfQYMyo1HHZ7U","role":"assistant","mode":"code","agent":"code","path":{"cwd":"/home/user/project","root":"/"},"cost":0,"tokens":{"total":1918,"input":440,"output":30,"reasoning":0,"cache":{"write":0,"read":1448}},"modelID":"m1","providerID":"mock","time":{"created":1798552081916,"completed":1798552083089},"finish":"tool-calls"}');
INSERT INTO "message" VALUES('msg_2c20edacf001Q2Nc5CdsqG3O5N','ses_d3df230bbffeqYkUFmDXIOhy5G',1798552083151,1798552083573,'{"parentID":"msg_2c20ecefa001HtfQYMyo1HHZ7U","role":"assistant","mode":"code","agent":"code","path":{"cwd":"/home/user/project","root":"/"},"cost":0,"tokens":{"total":2090,"input":481,"output":33,"reasoning":0,"cache":{"write":0,"read":1576}},"modelID":"m1","providerID":"mock","time":{"created":1798552083151,"completed":1798552083567},"finish":"tool-calls"}');
INSERT INTO "message" VALUES('msg_2c20edcb0001d7HXbLex0p0xB2','ses_d3df230bbffeqYkUFmDXIOhy5G',1798552083632,1798552084098,'{"parentID":"msg_2c20ecefa001HtfQYMyo1HHZ7U","role":"assistant","mode":"code","agent":"code","path":{"cwd":"/home/user/project","root":"/"},"cost":0,"tokens":{"total":2262,"input":522,"output":36,"reasoning":0,"cache":{"write":0,"read":1704}},"modelID":"m1","providerID":"mock","time":{"created":1798552083632,"completed":1798552084092},"finish":"stop"}');
INSERT INTO "message" VALUES('msg_2c20f187e0018zU0tzVEroC2fb','ses_d3df108f3ffe2Fd1L6GzFbJnNP',1798552098942,1798552104200,'{"role":"user","time":{"created":1798552098942},"agent":"code","model":{"providerID":"mocka","modelID":"a1"},"summary":{"diffs":[]}}');
INSERT INTO "message" VALUES('msg_2c20f2402001RNDViYsMKVh5zI','ses_d3df108f3ffe2Fd1L6GzFbJnNP',1798552101890,1798552103333,'{"parentID":"msg_2c20f187e0018zU0tzVEroC2fb","role":"assistant","mode":"code","agent":"code","path":{"cwd":"/home/user/project","root":"/"},"cost":0,"tokens":{"total":2527,"input":563,"output":39,"reasoning":0,"cache":{"write":93,"read":1832}},"modelID":"a1","providerID":"mocka","time":{"created":1798552101890,"completed":1798552103325},"finish":"tool-calls"}');
INSERT INTO "message" VALUES('msg_2c20f29ff001n9wCXq2m5W1x5f','ses_d3df108f3ffe2Fd1L6GzFbJnNP',1798552103423,1798552104132,'{"parentID":"msg_2c20f187e0018zU0tzVEroC2fb","role":"assistant","mode":"code","agent":"code","path":{"cwd":"/home/user/project","root":"/"},"cost":0,"tokens":{"total":2706,"input":604,"output":42,"reasoning":0,"cache":{"write":100,"read":1960}},"modelID":"a1","providerID":"mocka","time":{"created":1798552103423,"completed":1798552104125},"finish":"stop"}');
CREATE TABLE `part` (
          `id` text PRIMARY KEY,
          `message_id` text NOT NULL,
          `session_id` text NOT NULL,
          `time_created` integer NOT NULL,
          `time_updated` integer NOT NULL,
          `data` text NOT NULL,
          CONSTRAINT `fk_part_message_id_message_id_fk` FOREIGN KEY (`message_id`) REFERENCES `message`(`id`) ON DELETE CASCADE
        );
INSERT INTO "part" VALUES('prt_2c20e2ffa001o8KbFxQ0dhDLOR','msg_2c20e2cb70018qTzLCu3umbM3u','ses_d3df230bbffeqYkUFmDXIOhy5G',1798552039448,1798552039456,'{"type":"text","text":"How many lines does notes.txt have? 请用中文回答。"}');
INSERT INTO "part" VALUES('prt_2c20e4875001ft5yBUPFR2ArD7','msg_2c20e40cc001fOZe01tkxc36kE','ses_d3df230bbffeqYkUFmDXIOhy5G',1798552045685,1798552045688,'{"type":"step-start","time":{"start":1798552045573}}');
INSERT INTO "part" VALUES('prt_2c20e4880001uWg72hbyJxnDJB','msg_2c20e40cc001fOZe01tkxc36kE','ses_d3df230bbffeqYkUFmDXIOhy5G',1798552045696,1798552045757,'{"type":"text","text":"我先数一下行数。","time":{"start":1798552045696,"end":1798552045755}}');
INSERT INTO "part" VALUES('prt_2c20e4897001c1c3UJvJWtw8N5','msg_2c20e40cc001fOZe01tkxc36kE','ses_d3df230bbffeqYkUFmDXIOhy5G',1798552045719,1798552046358,'{"type":"tool","tool":"bash","callID":"call_34d2e0648f073dc0","state":{"status":"completed","input":{"command":"wc -l notes.txt","description":"Run a command"},"output":"3 notes.txt\n","metadata":{"output":"3 notes.txt\n","exit":0,"description":"Run a command","truncated":false,"approval":{"source":"agent","agent":"code","rule":{"permission":"bash","pattern":"wc *","action":"allow"}}},"title":"Run a command","time":{"start":1798552045748,"end":1798552046337}}}');
INSERT INTO "part" VALUES('prt_2c20e4ca5001F466bT6Za4v5wi','msg_2c20e40cc001fOZe01tkxc36kE','ses_d3df230bbffeqYkUFmDXIOhy5G',1798552046758,1798552046761,'{"reason":"tool-calls","type":"step-finish","time":{"start":1798552045573,"end":1798552046752,"elapsed":1179},"metrics":{"generation":20.356234096692113,"source":"computed"},"tokens":{"total":1574,"input":358,"output":24,"reasoning":0,"cache":{"write":0,"read":1192}},"cost":0}');
INSERT INTO "part" VALUES('prt_2c20e52a9001qQLgAh4w4LHiIs','msg_2c20e4d41001ihlUs1BF1ANDeZ','ses_d3df230bbffeqYkUFmDXIOhy5G',1798552048298,1798552048303,'{"type":"step-start","time":{"start":1798552048186}}');
INSERT INTO "part" VALUES('prt_2c20e52b2001rWNEDaKhISUUJa','msg_2c20e4d41001ihlUs1BF1ANDeZ','ses_d3df230bbffeqYkUFmDXIOhy5G',1798552048306,1798552048314,'{"type":"text","text":"notes.txt 一共有 3 行。","time":{"start":1798552048306,"end":1798552048312}}');
INSERT INTO "part" VALUES('prt_2c20e52ee001E3ZSoXvYny5WCS','msg_2c20e4d41001ihlUs1BF1ANDeZ','ses_d3df230bbffeqYkUFmDXIOhy5G',1798552048367,1798552048368,'{"reason":"stop","type":"step-finish","time":{"start":1798552048186,"end":1798552048364,"elapsed":178},"metrics":{"generation":151.68539325842696,"source":"computed"},"tokens":{"total":1746,"input":399,"output":27,"reasoning":0,"cache":{"write":0,"read":1320}},"cost":0}');
INSERT INTO "part" VALUES('prt_2c20ecff7001gPwAwj5daDS1k8','msg_2c20ecefa001HtfQYMyo1HHZ7U','ses_d3df230bbffeqYkUFmDXIOhy5G',1798552080417,1798552080428,'{"type":"text","text":"Change apple to 苹果 in notes.txt."}');
INSERT INTO "part" VALUES('prt_2c20ed8bf001Lu7qAaE6hmDGc3','msg_2c20ed5fb001Bz5epUp3hHbdk6','ses_d3df230bbffeqYkUFmDXIOhy5G',1798552082624,1798552082627,'{"type":"step-start","time":{"start":1798552082553}}');
INSERT INTO "part" VALUES('prt_2c20ed8c7001YTw23INpRDGu1t','msg_2c20ed5fb001Bz5epUp3hHbdk6','ses_d3df230bbffeqYkUFmDXIOhy5G',1798552082631,1798552082665,'{"type":"text","text":"I will read the file first.","time":{"start":1798552082631,"end":1798552082663}}');
INSERT INTO "part" VALUES('prt_2c20ed8d2001gRyPsD76Bbd07e','msg_2c20ed5fb001Bz5epUp3hHbdk6','ses_d3df230bbffeqYkUFmDXIOhy5G',1798552082642,1798552082950,'{"type":"tool","tool":"read","callID":"call_ecd8d4bcfc3a7a8e","state":{"status":"completed","input":{"filePath":"/home/user/project/notes.txt"},"output":"<path>/home/user/project/notes.txt</path>\n<type>file</type>\n<content>\n1: apple\n2: banana\n3: cherry\n\n(End of file - total 3 lines)\n</content>","metadata":{"preview":"apple\nbanana\ncherry","truncated":false,"loaded":[],"display":{"type":"file","path":"/home/user/project/notes.txt","text":"apple\nbanana\ncherry","lineStart":1,"lineEnd":3,"totalLines":3,"truncated":false},"approval":{"source":"agent","agent":"code","rule":{"permission":"read","pattern":"*","action":"allow"}}},"title":"home/user/project/notes.txt","time":{"start":1798552082654,"end":1798552082946}}}');
INSERT INTO "part" VALUES('prt_2c20eda73001CXhsV6jsLyWTN2','msg_2c20ed5fb001Bz5epUp3hHbdk6','ses_d3df230bbffeqYkUFmDXIOhy5G',1798552083060,1798552083063,'{"reason":"tool-calls","type":"step-finish","time":{"start":1798552082553,"end":1798552083054,"elapsed":501},"metrics":{"generation":59.880239520958085,"source":"computed"},"tokens":{"total":1918,"input":440,"output":30,"reasoning":0,"cache":{"write":0,"read":1448}},"cost":0}');
INSERT INTO "part" VALUES('prt_2c20edbf7001QoPRqbEE3eUVnh','msg_2c20edacf001Q2Nc5CdsqG3O5N','ses_d3df230bbffeqYkUFmDXIOhy5G',1798552083447,1798552083449,'{"type":"step-start","time":{"start":1798552083368}}');
INSERT INTO "part" VALUES('prt_2c20edbfc001K7TDX4WJN9Adhn','msg_2c20edacf001Q2Nc5CdsqG3O5N','ses_d3df230bbffeqYkUFmDXIOhy5G',1798552083452,1798552083470,'{"type":"text","text":"Now the edit.","time":{"start":1798552083452,"end":1798552083468}}');
INSERT INTO "part" VALUES('prt_2c20edc00001CBm0vo4p9OBWzj','msg_2c20edacf001Q2Nc5CdsqG3O5N','ses_d3df230bbffeqYkUFmDXIOhy5G',1798552083457,1798552083475,'{"type":"tool","tool":"edit","callID":"call_e8bc525c82344839","state":{"status":"completed","input":{"filePath":"/home/user/project/notes.txt","oldString":"apple","newString":"苹果"},"output":"Edit applied successfully.","metadata":{"diagnostics":{},"diff":"Index: /home/user/project/notes.txt\n===================================================================\n--- /home/user/project/notes.txt\n+++ /home/user/project/notes.txt\n@@ -1,3 +1,3 @@\n-apple\n+苹果\n banana\n cherry\n","filediff":{"file":"/home/user/project/notes.txt","patch":"Index: /home/user/project/notes.txt\n===================================================================\n--- /home/user/project/notes.txt\n+++ /home/user/project/notes.txt\n@@ -1,3 +1,3 @@\n-apple\n+苹果\n banana\n cherry\n","additions":1,"deletions":1},"truncated":false,"approval":{"source":"agent","agent":"code","rule":{"permission":"*","pattern":"*","action":"allow"}}},"title":"home/user/project/notes.txt","time":{"start":1798552083463,"end":1798552083473}}}');
INSERT INTO "part" VALUES('prt_2c20edc4700153nlv7wwrcPHsx','msg_2c20edacf001Q2Nc5CdsqG3O5N','ses_d3df230bbffeqYkUFmDXIOhy5G',1798552083527,1798552083530,'{"reason":"tool-calls","type":"step-finish","time":{"start":1798552083368,"end":1798552083524,"elapsed":156},"metrics":{"generation":211.53846153846155,"source":"computed"},"tokens":{"total":2090,"input":481,"output":33,"reasoning":0,"cache":{"write":0,"read":1576}},"cost":0}');
INSERT INTO "part" VALUES('prt_2c20eddcf001Vzs8EYMgLcSmcb','msg_2c20edcb0001d7HXbLex0p0xB2','ses_d3df230bbffeqYkUFmDXIOhy5G',1798552083948,1798552083954,'{"type":"step-start","time":{"start":1798552083869}}');
INSERT INTO "part" VALUES('prt_2c20eddf5001PM2Tc6Gx35TRnJ','msg_2c20edcb0001d7HXbLex0p0xB2','ses_d3df230bbffeqYkUFmDXIOhy5G',1798552083958,1798552083971,'{"type":"text","text":"Done: the first line now says 苹果.","time":{"start":1798552083957,"end":1798552083966}}');
INSERT INTO "part" VALUES('prt_2c20ede60001qe1bUV0R42u5hY','msg_2c20edcb0001d7HXbLex0p0xB2','ses_d3df230bbffeqYkUFmDXIOhy5G',1798552084065,1798552084072,'{"reason":"stop","type":"step-finish","time":{"start":1798552083869,"end":1798552084062,"elapsed":193},"metrics":{"generation":186.52849740932643,"source":"computed"},"tokens":{"total":2262,"input":522,"output":36,"reasoning":0,"cache":{"write":0,"read":1704}},"cost":0}');
INSERT INTO "part" VALUES('prt_2c20f197d0017C0kUenvY4RH4W','msg_2c20f187e0018zU0tzVEroC2fb','ses_d3df108f3ffe2Fd1L6GzFbJnNP',1798552099215,1798552099224,'{"type":"text","text":"Print a greeting from the shell. 你好！"}');
INSERT INTO "part" VALUES('prt_2c20f276a001j9uAAUdNb75DtU','msg_2c20f2402001RNDViYsMKVh5zI','ses_d3df108f3ffe2Fd1L6GzFbJnNP',1798552102762,1798552102764,'{"type":"step-start","time":{"start":1798552102665}}');
INSERT INTO "part" VALUES('prt_2c20f2777001w6g5ISEO5tWhzB','msg_2c20f2402001RNDViYsMKVh5zI','ses_d3df108f3ffe2Fd1L6GzFbJnNP',1798552102776,1798552102801,'{"type":"text","text":"Running echo.","time":{"start":1798552102775,"end":1798552102794}}');
INSERT INTO "part" VALUES('prt_2c20f2797001xsCfvgZNthfrwf','msg_2c20f2402001RNDViYsMKVh5zI','ses_d3df108f3ffe2Fd1L6GzFbJnNP',1798552102807,1798552103201,'{"type":"tool","tool":"bash","callID":"toolu_aab0ffbef57a5600","state":{"status":"completed","input":{"command":"echo 你好 world","description":"Run a command"},"output":"你好 world\n","metadata":{"output":"你好 world\n","exit":0,"description":"Run a command","truncated":false,"approval":{"source":"agent","agent":"code","rule":{"permission":"bash","pattern":"echo *","action":"allow"}}},"title":"Run a command","time":{"start":1798552102820,"end":1798552103181}}}');
INSERT INTO "part" VALUES('prt_2c20f2970001WWVq4H6aIIf1Pg','msg_2c20f2402001RNDViYsMKVh5zI','ses_d3df108f3ffe2Fd1L6GzFbJnNP',1798552103281,1798552103289,'{"reason":"tool-calls","type":"step-finish","time":{"start":1798552102665,"end":1798552103275,"elapsed":609},"metrics":{"generation":64.03940886699507,"source":"computed"},"tokens":{"total":2527,"input":563,"output":39,"reasoning":0,"cache":{"write":93,"read":1832}},"cost":0}');
INSERT INTO "part" VALUES('prt_2c20f2be4001Bghx1ykZvCv9ng','msg_2c20f29ff001n9wCXq2m5W1x5f','ses_d3df108f3ffe2Fd1L6GzFbJnNP',1798552103908,1798552103911,'{"type":"step-start","time":{"start":1798552103847}}');
INSERT INTO "part" VALUES('prt_2c20f2be9001wBR06INlsgLCxb','msg_2c20f29ff001n9wCXq2m5W1x5f','ses_d3df108f3ffe2Fd1L6GzFbJnNP',1798552103913,1798552103924,'{"type":"text","text":"The shell printed 你好 world.","time":{"start":1798552103913,"end":1798552103922}}');
INSERT INTO "part" VALUES('prt_2c20f2c6c001r333wj2azjvz8j','msg_2c20f29ff001n9wCXq2m5W1x5f','ses_d3df108f3ffe2Fd1L6GzFbJnNP',1798552104044,1798552104047,'{"reason":"stop","type":"step-finish","time":{"start":1798552103847,"end":1798552104041,"elapsed":194},"metrics":{"generation":216.49484536082474,"source":"computed"},"tokens":{"total":2706,"input":604,"output":42,"reasoning":0,"cache":{"write":100,"read":1960}},"cost":0}');
CREATE TABLE `session` (
          `id` text PRIMARY KEY,
          `project_id` text NOT NULL,
          `workspace_id` text,
          `parent_id` text,
          `slug` text NOT NULL,
          `directory` text NOT NULL,
          `path` text,
          `title` text NOT NULL,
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
          `time_compacting` integer,
          `time_archived` integer,
          CONSTRAINT `fk_session_project_id_project_id_fk` FOREIGN KEY (`project_id`) REFERENCES `project`(`id`) ON DELETE CASCADE
        );
INSERT INTO "session" VALUES('ses_d3df230bbffeqYkUFmDXIOhy5G','global',NULL,NULL,'shiny-comet','/home/user/project','home/user/project','New session - 2026-12-29T13:46:54.661Z','7.7.7',NULL,0,0,0,NULL,NULL,0.0,2200,150,0,7240,0,NULL,'[{"permission":"question","pattern":"*","action":"deny"},{"permission":"suggest","pattern":"*","action":"deny"},{"permission":"plan_enter","pattern":"*","action":"deny"},{"permission":"plan_exit","pattern":"*","action":"deny"}]','code','{"id":"m1","providerID":"mock","variant":"default"}',1798552014661,1798552083617,NULL,NULL);
INSERT INTO "session" VALUES('ses_d3df108f3ffe2Fd1L6GzFbJnNP','global',NULL,NULL,'proud-orchid','/home/user/project','home/user/project','New session - 2026-12-29T13:48:10.380Z','7.7.7',NULL,0,0,0,NULL,NULL,0.0,1167,81,0,3792,193,NULL,'[{"permission":"question","pattern":"*","action":"deny"},{"permission":"suggest","pattern":"*","action":"deny"},{"permission":"plan_enter","pattern":"*","action":"deny"},{"permission":"plan_exit","pattern":"*","action":"deny"}]','code','{"id":"a1","providerID":"mocka","variant":"default"}',1798552090380,1798552104187,NULL,NULL);
CREATE TABLE `session_message` (
          `id` text PRIMARY KEY,
          `session_id` text NOT NULL,
          `type` text NOT NULL,
          `seq` integer,
          `time_created` integer NOT NULL,
          `time_updated` integer NOT NULL,
          `data` text NOT NULL,
          CONSTRAINT `fk_session_message_session_id_session_id_fk` FOREIGN KEY (`session_id`) REFERENCES `session`(`id`) ON DELETE CASCADE
        );
