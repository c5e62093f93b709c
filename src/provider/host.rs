//! The threads and the time limit that a run's clients have in common.

use std::sync::Arc;
use std::time::Duration;

use tokio::runtime::{Builder, Runtime};

use super::client::{ProviderClient, TIMEOUT_VARIABLE};
use super::launch::Launch;
use crate::error::{Error, Result};

const USUAL_PATIENCE: Duration = Duration::from_secs(60);

/// What all providers of one run share.
pub struct PluginHost {
    runtime: Arc<Runtime>,
    patience: Duration,
}

impl PluginHost {
    pub fn new() -> Result<Self> {
        let patience = match std::env::var(TIMEOUT_VARIABLE) {
            Ok(text) => Duration::from_secs(
                text.parse::<u32>()
                    .ok()
                    .filter(|seconds| *seconds > 0)
                    .ok_or_else(|| {
                        Error::input(format!("{TIMEOUT_VARIABLE} is no number of seconds"))
                            .hint("Give a whole number, such as 120.")
                    })?
                    .into(),
            ),
            Err(_) => USUAL_PATIENCE,
        };
        let runtime = Builder::new_multi_thread()
            .worker_threads(2)
            .enable_all()
            .build();
        let runtime = runtime.map_err(|cause| {
            Error::failed("cannot start the threads that talk to providers").caused_by(cause)
        })?;
        Ok(Self {
            runtime: Arc::new(runtime),
            patience,
        })
    }

    pub fn client(&self, launch: Launch) -> ProviderClient {
        ProviderClient::new(launch, Arc::clone(&self.runtime), self.patience)
    }
}
