//! Serves the built site on loopback.

use std::net::Ipv4Addr;
use std::path::{Component, Path, PathBuf};
use std::{fs, thread};

use anyhow::{Result, anyhow};
use tiny_http::{Header, Response, ResponseBox};

use crate::dist;

#[derive(clap::Args)]
pub struct Args {
    /// The port on 127.0.0.1; 0 takes any free one
    #[arg(long, default_value_t = 8080)]
    port: u16,
    /// Do not open a browser
    #[arg(long)]
    no_open: bool,
}

pub fn run(args: &Args) -> Result<()> {
    // Before the build, so that a port in use is reported at once.
    let server = Server::bind(args.port, "/")?;
    let site = dist::build_plain()?;
    println!("The playground is at {} (Ctrl-C stops it)", server.url());
    if !args.no_open
        && let Err(error) = open::that_detached(server.url())
    {
        eprintln!("Could not open a browser: {error}");
    }
    server.serve(&site);
    Ok(())
}

pub struct Server {
    http: tiny_http::Server,
    /// The site's path, with a slash at each end.
    base: &'static str,
}

impl Server {
    pub fn bind(port: u16, base: &'static str) -> Result<Self> {
        let http = tiny_http::Server::http((Ipv4Addr::LOCALHOST, port)).map_err(|error| {
            anyhow!("could not listen on port {port}: {error}; choose another with --port")
        })?;
        Ok(Self { http, base })
    }

    pub fn url(&self) -> String {
        format!("http://{}{}", self.http.server_addr(), self.base)
    }

    pub fn serve_during<T>(&self, site: &Path, work: impl FnOnce() -> T) -> T {
        thread::scope(|scope| {
            scope.spawn(|| self.serve(site));
            let outcome = work();
            self.http.unblock();
            outcome
        })
    }

    fn serve(&self, site: &Path) {
        for request in self.http.incoming_requests() {
            let file = relative_path(self.base, request.url()).and_then(|path| respond(site, &path));
            let response =
                file.unwrap_or_else(|| Response::from_string("Not found").with_status_code(404).boxed());
            // A browser may hang up on a reply it no longer needs.
            let _ = request.respond(response);
        }
    }
}

/// The file that a URL names, if it lies inside the site.
fn relative_path(base: &str, url: &str) -> Option<PathBuf> {
    let url = url.split('?').next()?;
    let mut path = PathBuf::from(url.strip_prefix(base)?);
    if url.ends_with('/') {
        path.push("index.html");
    }
    path.components().all(|part| matches!(part, Component::Normal(_))).then_some(path)
}

fn respond(site: &Path, file: &Path) -> Option<ResponseBox> {
    let content_type = match file.extension()?.to_str()? {
        "html" => "text/html; charset=utf-8",
        "css" => "text/css",
        "js" => "text/javascript",
        "json" => "application/json",
        "png" => "image/png",
        "svg" => "image/svg+xml",
        "txt" | "yaml" => "text/plain; charset=utf-8",
        "wasm" => "application/wasm",
        "woff2" => "font/woff2",
        _ => "application/octet-stream",
    };
    // A release's folder is named after what is in it.
    let caching = if file.starts_with("releases") { "max-age=31536000, immutable" } else { "no-cache" };
    let response = Response::from_data(fs::read(site.join(file)).ok()?)
        .with_header(Header::from_bytes("Content-Type", content_type).ok()?)
        .with_header(Header::from_bytes("Cache-Control", caching).ok()?)
        // As on GitHub Pages, so that a page of another origin can embed a demo.
        .with_header(Header::from_bytes("Access-Control-Allow-Origin", "*").ok()?);
    Some(response.boxed())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_files_inside_the_site_are_served() {
        assert_eq!(relative_path("/", "/?from=docs"), Some("index.html".into()));
        assert_eq!(relative_path("/a/", "/a/engine/worker.js"), Some("engine/worker.js".into()));
        for outside in ["/index.html", "/a/../Cargo.toml", "/a//Cargo.toml"] {
            assert_eq!(relative_path("/a/", outside), None, "{outside}");
        }
    }
}
