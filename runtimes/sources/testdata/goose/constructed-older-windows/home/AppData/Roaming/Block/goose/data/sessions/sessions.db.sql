CREATE TABLE sessions (id TEXT PRIMARY KEY, description TEXT, working_dir TEXT, created_at TIMESTAMP, updated_at TIMESTAMP, accumulated_total_tokens INTEGER, accumulated_input_tokens INTEGER, accumulated_output_tokens INTEGER);
CREATE TABLE messages (id INTEGER PRIMARY KEY, session_id TEXT, role TEXT, content_json TEXT, created_timestamp INTEGER);
INSERT INTO sessions VALUES ('20261225_1', 'Files', 'C:\src\project', '2026-12-25 12:00:00', '2026-12-25 12:00:09', 220, 200, 20);
INSERT INTO messages VALUES (1, '20261225_1', 'user', '[{"type":"text","text":"List the files."}]', 1798200001);
INSERT INTO messages VALUES (2, '20261225_1', 'assistant', '[{"type":"toolRequest","id":"c1","toolCall":{"status":"success","value":{"name":"developer__shell","arguments":{"command":"dir"}}}}]', 1798200002);
INSERT INTO messages VALUES (3, '20261225_1', 'user', '[{"type":"toolResponse","id":"c1","toolResult":{"status":"error","error":"Denied."}}]', 1798200003);
INSERT INTO messages VALUES (4, '20261225_1', 'assistant', '[{"type":"text","text":"I may not."}]', 1798200004);
