//! A client of `stackmend mcp`, in the protocol's version with a handshake. `make e2e` has the official one.

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, ChildStdout, Stdio};

use serde_json::{Value, json};

use super::{BINARY, Place, parse};

pub struct Agent {
    server: Child,
    replies: BufReader<ChildStdout>,
    calls: u64,
    /// What the person answers. Without one, the client cannot ask.
    pub answer: Option<Value>,
    pub questions: Vec<String>,
    pub progress: Vec<String>,
    /// All that the server sent.
    pub heard: String,
}

pub fn yes() -> Value {
    json!({"action": "accept", "content": {"write": true}})
}

impl Agent {
    pub fn start(place: &Place, flags: &str, answer: Option<Value>) -> Self {
        let mut command = place.program(BINARY, &format!("mcp {flags}"));
        let mut server = command
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .unwrap();
        let capabilities = answer
            .as_ref()
            .map_or(json!({}), |_| json!({"elicitation": {}}));
        let mut agent = Self {
            replies: BufReader::new(server.stdout.take().unwrap()),
            server,
            calls: 0,
            answer,
            questions: Vec::new(),
            progress: Vec::new(),
            heard: String::new(),
        };
        let client = json!({"name": "tests", "version": "1"});
        let hello = json!({"protocolVersion": "2025-06-18", "capabilities": capabilities, "clientInfo": client});
        agent.request("initialize", hello);
        agent.send(json!({"method": "notifications/initialized"}));
        agent
    }

    pub fn send(&mut self, mut message: Value) {
        message["jsonrpc"] = json!("2.0");
        writeln!(self.server.stdin.as_mut().unwrap(), "{message}").unwrap();
    }

    /// Returns the request's id.
    pub fn begin(&mut self, method: &str, mut params: Value) -> u64 {
        self.calls += 1;
        params["_meta"] = json!({"progressToken": self.calls});
        self.send(json!({"id": self.calls, "method": method, "params": params}));
        self.calls
    }

    pub fn request(&mut self, method: &str, params: Value) -> Value {
        let id = self.begin(method, params);
        loop {
            let mut line = String::new();
            assert_ne!(
                self.replies.read_line(&mut line).unwrap(),
                0,
                "the server ended"
            );
            self.heard += &line;
            let message = parse(&line);
            let said = message["params"]["message"].as_str().map(str::to_owned);
            match message["method"].as_str() {
                Some("notifications/progress") => self.progress.extend(said),
                Some("elicitation/create") => {
                    self.questions.extend(said);
                    self.send(json!({"id": message["id"], "result": self.answer}));
                }
                _ if message["id"] == id => return message,
                _ => {}
            }
        }
    }

    /// The tool's report, or the text of its error.
    pub fn call(&mut self, tool: &str, arguments: Value) -> Result<Value, String> {
        let reply = self.request("tools/call", json!({"name": tool, "arguments": arguments}));
        let result = &reply["result"];
        let text = result["content"][0]["text"]
            .as_str()
            .unwrap_or_else(|| panic!("{reply}"));
        if result["isError"] == true {
            return Err(text.to_owned());
        }
        assert_eq!(parse(text), result["structuredContent"]);
        Ok(parse(text))
    }

    pub fn try_edit(&mut self, line: &str) -> Result<Value, String> {
        self.call("try_edit", json!({"args": shlex::split(line).unwrap()}))
    }
}

impl Drop for Agent {
    fn drop(&mut self) {
        drop(self.server.stdin.take());
        let _ = self.server.wait();
    }
}
