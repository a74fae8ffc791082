//! Calls to the API server: bounded in number and in time, with errors that read as sentences.

use std::sync::Arc;
use std::time::Duration;

use anyhow::anyhow;
use kube::config::{InferConfigError, KubeconfigError};
use kube::{Client, Config};
use tokio::sync::Semaphore;

const PATIENCE: Duration = Duration::from_secs(30);

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("the API server answered {code}: {message}")]
    Refused { code: u16, message: String },
    #[error("the API server could not be reached: {0}")]
    Unreachable(String),
}

impl Error {
    pub fn code(&self) -> Option<u16> {
        match self {
            Self::Refused { code, .. } => Some(*code),
            Self::Unreachable(_) => None,
        }
    }
}

impl From<kube::Error> for Error {
    fn from(error: kube::Error) -> Self {
        match error {
            kube::Error::Api(status) => Self::Refused { code: status.code, message: status.message },
            other => Self::Unreachable(anyhow::Error::from(other).root_cause().to_string()),
        }
    }
}

/// Whether a write failed only because the object has changed or gone since it was read.
pub fn is_stale(error: &anyhow::Error) -> bool {
    error.downcast_ref::<Error>().is_some_and(|it| matches!(it.code(), Some(404 | 409)))
}

#[derive(Clone)]
pub struct Kube {
    pub client: Client,
    turns: Arc<Semaphore>,
}

impl Kube {
    pub async fn connect(concurrency: usize) -> anyhow::Result<Self> {
        let mut config = Config::infer().await.map_err(unusable)?;
        // It would sit on an eviction that a budget refuses. Each task has its own retries.
        config.default_retry = false;
        Ok(Self { client: config.try_into()?, turns: Arc::new(Semaphore::new(concurrency)) })
    }

    pub async fn call<T>(&self, request: impl Future<Output = kube::Result<T>>) -> Result<T, Error> {
        let _turn = self.turns.acquire().await;
        at_once(request).await
    }
}

/// A parser's error quotes the text, which holds credentials.
fn unusable(error: InferConfigError) -> anyhow::Error {
    match std::error::Error::source(&error).and_then(|it| it.downcast_ref()) {
        Some(KubeconfigError::Parse(_)) | None => {
            anyhow!("the kubeconfig is not valid: `kubectl config view` shows where")
        }
        Some(cause) => anyhow!("this is not a pod, and there is no kubeconfig to use: {cause}"),
    }
}

/// For the calls that must not queue behind a flood of writes.
pub async fn at_once<T>(request: impl Future<Output = kube::Result<T>>) -> Result<T, Error> {
    let answer = tokio::time::timeout(PATIENCE, request).await;
    Ok(answer.map_err(|_| Error::Unreachable(format!("no answer in {} s", PATIENCE.as_secs())))??)
}

/// A missing object as `None`.
pub fn found<T>(result: Result<T, Error>) -> Result<Option<T>, Error> {
    match result {
        Err(error) if error.code() == Some(404) => Ok(None),
        other => other.map(Some),
    }
}
