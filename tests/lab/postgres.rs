//! A real PostgreSQL server for one test, and the stack that most scenarios start from.

use std::net::TcpListener;
use std::process::{Child, Command, Stdio};
use std::sync::Arc;
use std::time::Duration;

use serde_json::{Value, json};

use crate::judge::Judge;
use crate::project::{Project, program};

pub const PASSWORD: &str = "lab-db-password-7";

pub struct Postgres {
    pub port: u16,
    server: Child,
    folder: Arc<tempfile::TempDir>,
}

impl Postgres {
    pub fn start() -> Self {
        let folder = tempfile::tempdir().unwrap();
        std::fs::write(folder.path().join("password"), PASSWORD).unwrap();
        Self::serving(Arc::new(folder))
    }

    /// The same data, on another port.
    pub fn moved(mut self) -> Self {
        self.stop();
        Self::serving(Arc::clone(&self.folder))
    }

    pub fn stop(&mut self) {
        let pid = self.server.id().to_string();
        assert!(
            Command::new("sh")
                .args(["-c", "kill -INT $0", &pid])
                .status()
                .unwrap()
                .success()
        );
        self.server.wait().unwrap();
    }

    /// It will not run as root, which the lab's own namespace makes of everyone.
    fn serving(folder: Arc<tempfile::TempDir>) -> Self {
        let tools = std::env::var("STACKMEND_LAB").unwrap() + "/bin";
        let port = TcpListener::bind("127.0.0.1:0")
            .unwrap()
            .local_addr()
            .unwrap()
            .port();
        let script = format!(
            "[ -d data ] || {tools}/initdb -D data -U postgres -A scram-sha-256 --pwfile password --no-sync && \
         exec {tools}/postgres -D data -p {port} -k '' -c fsync=off"
        );
        let server = Command::new("unshare")
            .args(["--map-user=1000", "--map-group=1000", "sh", "-c", &script])
            .current_dir(folder.path())
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .spawn()
            .unwrap();
        let postgres = Self {
            port,
            server,
            folder,
        };
        let answers = || {
            std::thread::sleep(Duration::from_millis(250));
            let mut psql = Command::new(format!("{tools}/psql"));
            let asked = psql
                .args(["-c", "select 1"])
                .envs(postgres.account())
                .output();
            asked.unwrap().status.success()
        };
        assert!((0..240).any(|_| answers()), "PostgreSQL did not start");
        postgres
    }

    /// The variables by which the provider and psql find it.
    pub fn account(&self) -> Vec<(&'static str, String)> {
        vec![
            ("PGHOST", "127.0.0.1".to_owned()),
            ("PGPORT", self.port.to_string()),
            ("PGUSER", "postgres".to_owned()),
            ("PGPASSWORD", PASSWORD.to_owned()),
        ]
    }

    /// Roles, databases, a schema, an extension, a grant and a membership; with rows in both databases.
    pub fn shop(&self) -> Project {
        let project = Project::deployed_within(&self.account(), &program("postgres.json"));
        fill(&project, "orders");
        fill(&project, "billing");
        project
    }
}

impl Drop for Postgres {
    fn drop(&mut self) {
        let _ = self.server.kill();
        let _ = self.server.wait();
    }
}

/// The command that prints the result of `statement`.
pub fn sql(database: &str, statement: &str) -> String {
    format!(
        "psql -XAtq -v ON_ERROR_STOP=1 -d {database} -c {}",
        shlex::try_quote(statement).unwrap()
    )
}

pub fn fill(project: &Project, database: &str) {
    let statement = "create table rows as select generate_series(1, 42)";
    project.sh(&sql(database, statement)).ok();
}

pub fn rows(database: &str) -> String {
    sql(database, "select count(*) from rows")
}

pub fn role(name: &str) -> String {
    sql(
        "postgres",
        &format!("select rolname from pg_roles where rolname = '{name}'"),
    )
}

pub fn resource(kind: &str, inputs: Value) -> Value {
    let token = format!("postgresql:index/{}:{kind}", kind.to_lowercase());
    json!({"type": token, "inputs": inputs, "options": {"provider": "server"}})
}

/// All that must survive of [`Postgres::shop`].
pub fn judge(project: &Project) -> Judge<'_> {
    let login = sql("orders", "select current_user");
    let membership = "select roleid::regrole from pg_auth_members where member = 'app'::regrole";
    let grant = "select privilege_type from pg_namespace, aclexplode(nspacl) \
                 where nspname = 'public' and grantee = 'readers'::regrole";
    Judge::of(project)
        .keeping("the orders", &rows("orders"))
        .keeping("the bills", &rows("billing"))
        .keeping(
            "the login",
            &format!("PGUSER=app PGPASSWORD=made-up-role-password {login}"),
        )
        .keeping("the membership", &sql("postgres", membership))
        .keeping("the grant", &sql("orders", grant))
}
