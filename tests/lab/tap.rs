//! A relay in front of a mock cloud, which keeps what is sent to it.

use std::io::{Read, Write};
use std::net::{Shutdown, TcpListener, TcpStream};
use std::sync::{Arc, Mutex};

use regex::Regex;

pub struct Tap {
    pub port: u16,
    sent: Arc<Mutex<Vec<Vec<u8>>>>,
}

impl Tap {
    pub fn before(mock: u16) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let tap = Self {
            port: listener.local_addr().unwrap().port(),
            sent: Arc::default(),
        };
        let sent = Arc::clone(&tap.sent);
        std::thread::spawn(move || {
            for client in listener.incoming().flatten() {
                let sent = Arc::clone(&sent);
                std::thread::spawn(move || {
                    relay(
                        client,
                        TcpStream::connect(("127.0.0.1", mock)).unwrap(),
                        &sent,
                    )
                });
            }
        });
        tap
    }

    /// What each request since the last call did.
    pub fn take_calls(&self) -> Vec<String> {
        let mut calls = Vec::new();
        for stream in self.sent.lock().unwrap().iter_mut() {
            calls.extend(calls_in(&String::from_utf8_lossy(&std::mem::take(stream))));
        }
        calls
    }
}

/// The AWS action of each request on one connection, or else its method and path.
fn calls_in(sent: &str) -> Vec<String> {
    let start = Regex::new(r"((?:GET|HEAD|POST|PUT|PATCH|DELETE) \S+) HTTP/1\.1\r\n").unwrap();
    let action =
        Regex::new(r"(?i)X-Amz-Target: \S*\.(\w+)|\bAction=(\w+)|/operation/(\w+)").unwrap();
    let heads: Vec<_> = start.captures_iter(sent).collect();
    let mut calls = Vec::new();
    for (at, head) in heads.iter().enumerate() {
        let next = heads.get(at + 1);
        let end = next.map_or(sent.len(), |next| next.get_match().start());
        let request = &sent[head.get_match().start()..end];
        // A connection can close between a request's head and its body, which names the action. No mock acts on that.
        if next.is_none() && is_cut_short(request) {
            continue;
        }
        let named = action
            .captures(request)
            .and_then(|found| found.iter().skip(1).flatten().next());
        calls.push(named.map_or(&head[1], |name| name.as_str()).to_owned());
    }
    calls
}

fn is_cut_short(request: &str) -> bool {
    let Some((head, body)) = request.split_once("\r\n\r\n") else {
        return true;
    };
    let length = Regex::new(r"(?i)\r\nContent-Length: (\d+)").unwrap();
    length
        .captures(head)
        .is_some_and(|found| body.len() < found[1].parse().unwrap())
}

#[test]
fn a_whole_request_is_a_call_and_one_without_its_body_is_none() {
    let head = "POST / HTTP/1.1\r\nContent-Length: 14\r\n\r\n";
    let sent = format!("{head}Action=GetRole{head}Action=PutRole{head}no action here{head}");
    let calls = calls_in(&sent);
    assert_eq!(calls, ["GetRole", "PutRole", "POST /"]);
    let reads: Vec<bool> = calls.iter().map(|call| only_reads(call)).collect();
    assert_eq!(reads, [true, false, false]);
}

pub fn only_reads(call: &str) -> bool {
    ["GET", "HEAD", "Get", "Describe", "List"]
        .iter()
        .any(|verb| call.starts_with(verb))
}

fn relay(mut client: TcpStream, mut mock: TcpStream, sent: &Mutex<Vec<Vec<u8>>>) {
    let (mut from_mock, mut to_client) = (mock.try_clone().unwrap(), client.try_clone().unwrap());
    std::thread::spawn(move || {
        let _ = std::io::copy(&mut from_mock, &mut to_client);
        let _ = to_client.shutdown(Shutdown::Both);
    });
    let own = {
        let mut sent = sent.lock().unwrap();
        sent.push(Vec::new());
        sent.len() - 1
    };
    let mut buffer = [0; 8192];
    while let Ok(length @ 1..) = client.read(&mut buffer) {
        sent.lock().unwrap()[own].extend(&buffer[..length]);
        if mock.write_all(&buffer[..length]).is_err() {
            break;
        }
    }
    let _ = mock.shutdown(Shutdown::Both);
}
