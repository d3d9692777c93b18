//! This module stands in, on loopback, for the servers that the recipes call.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::mpsc::{self, Receiver};
use std::thread;

use serde_json::Value;

/// A `ReceivedRequest` is what a server was asked.
#[derive(Debug, PartialEq)]
pub struct ReceivedRequest {
    pub route: String,
    /// This is null if the request had no JSON.
    pub body: Value,
}

/// A `Server` listens until the tests end, so that no other test can take its port.
#[derive(Debug)]
pub struct Server {
    pub port: u16,
    received: Receiver<ReceivedRequest>,
}

impl Server {
    /// Starts a server that answers each request with what `reply_to` gives for its route.
    pub fn answering(reply_to: fn(&str) -> Value) -> Self {
        let (sender, received) = mpsc::channel();

        let port = listen(move |mut stream| {
            let request = read_request(&stream);
            let reply = reply_to(&request.route);

            // The request is recorded first, so that it is there by the time that the caller ends.
            sender.send(request).unwrap();
            write!(stream, "HTTP/1.0 200 OK\r\n\r\n{reply}").unwrap();
        });
        Self { port, received }
    }

    /// Returns the requests that came since the last call, in order.
    pub fn take_requests(&self) -> Vec<ReceivedRequest> {
        self.received.try_iter().collect()
    }
}

/// Returns a port that hangs up on every caller.
pub fn dead_port() -> u16 {
    listen(drop)
}

/// Returns a port that keeps every caller waiting.
pub fn silent_port() -> u16 {
    let mut waiting = Vec::new();
    listen(move |stream| waiting.push(stream))
}

/// Hands each connection to `handle` on another thread, and returns the port.
fn listen(handle: impl FnMut(TcpStream) + Send + 'static) -> u16 {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let port = listener.local_addr().unwrap().port();

    thread::spawn(move || listener.incoming().flatten().for_each(handle));
    port
}

fn read_request(stream: &TcpStream) -> ReceivedRequest {
    let mut reader = BufReader::new(stream);

    // The first line is like `POST /route HTTP/1.1`.
    let mut first_line = String::new();
    reader.read_line(&mut first_line).unwrap();
    let route = first_line.split(' ').nth(1).unwrap().to_owned();

    let mut body_length = 0;
    for header in reader.by_ref().lines() {
        let header = header.unwrap();
        if header.is_empty() {
            break;
        }
        if let Some(length) = header.strip_prefix("Content-Length: ") {
            body_length = length.parse().unwrap();
        }
    }

    let mut body = vec![0; body_length];
    reader.read_exact(&mut body).unwrap();
    ReceivedRequest {
        route,
        body: serde_json::from_slice(&body).unwrap_or_default(),
    }
}
