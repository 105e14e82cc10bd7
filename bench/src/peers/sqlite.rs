//! SQLite's C interface, with nothing in between. sqlx would add a hop between threads to every statement.

#![allow(unsafe_code)]

use std::ffi::{CStr, CString, c_int, c_void};
use std::ptr;

use anyhow::{Result, bail};
use libsqlite3_sys as ffi;

pub struct Connection(*mut ffi::sqlite3);

pub struct Statement<'c> {
    raw: *mut ffi::sqlite3_stmt,
    connection: &'c Connection,
}

impl Connection {
    pub fn open(path: &str) -> Result<Self> {
        let (path, mut connection) = (CString::new(path)?, Self(ptr::null_mut()));
        let flags = ffi::SQLITE_OPEN_READWRITE | ffi::SQLITE_OPEN_CREATE | ffi::SQLITE_OPEN_NOMUTEX;
        // SAFETY: the pointers are live, and a connection is neither `Send` nor `Sync`, so it needs no mutex.
        let status = unsafe {
            // Counting memory takes a lock for each allocation. After the first connection this call does nothing.
            ffi::sqlite3_config(ffi::SQLITE_CONFIG_MEMSTATUS, 0);
            ffi::sqlite3_open_v2(path.as_ptr(), &mut connection.0, flags, ptr::null())
        };
        connection.check(status)?;
        Ok(connection)
    }

    fn check(&self, status: c_int) -> Result<()> {
        if status != ffi::SQLITE_OK {
            // SAFETY: the message lives until the next call on the connection.
            bail!("SQLite: {}", unsafe { CStr::from_ptr(ffi::sqlite3_errmsg(self.0)) }.to_string_lossy());
        }
        Ok(())
    }

    pub fn execute(&self, script: &str) -> Result<()> {
        let script = CString::new(script)?;
        // SAFETY: the connection is open, and the text outlives the call.
        self.check(unsafe { ffi::sqlite3_exec(self.0, script.as_ptr(), None, ptr::null_mut(), ptr::null_mut()) })
    }

    pub fn prepare(&self, sql: &str) -> Result<Statement<'_>> {
        let (sql, mut raw) = (CString::new(sql)?, ptr::null_mut());
        // SAFETY: as in `execute`.
        self.check(unsafe { ffi::sqlite3_prepare_v2(self.0, sql.as_ptr(), -1, &mut raw, ptr::null_mut()) })?;
        Ok(Statement { raw, connection: self })
    }
}

impl Drop for Connection {
    fn drop(&mut self) {
        // SAFETY: statements borrow the connection, so none is left.
        unsafe { ffi::sqlite3_close(self.0) };
    }
}

impl Statement<'_> {
    /// The first row, as whole numbers. A row of nulls, which is what `max` of nothing gives, is no row.
    pub fn first_row(&mut self) -> Result<Option<Vec<i64>>> {
        // SAFETY: the statement is live, and columns are read only while it stands on a row.
        unsafe {
            let found = ffi::sqlite3_step(self.raw) == ffi::SQLITE_ROW
                && ffi::sqlite3_column_type(self.raw, 0) != ffi::SQLITE_NULL;
            let columns = 0..ffi::sqlite3_column_count(self.raw);
            let row = found.then(|| columns.map(|column| ffi::sqlite3_column_int64(self.raw, column)).collect());
            self.connection.check(ffi::sqlite3_reset(self.raw))?;
            Ok(row)
        }
    }

    /// Whether `first_row` needs no more than so many instructions of SQLite's virtual machine.
    pub fn finishes_within(&mut self, most: i32) -> Result<bool> {
        extern "C" fn interrupt(_: *mut c_void) -> c_int {
            1
        }
        let connection = self.connection.0;
        // SAFETY: the statement and the connection are live, and the handler touches nothing.
        unsafe {
            // The handler counts on from the statement's earlier runs, unless they are forgotten.
            ffi::sqlite3_stmt_status(self.raw, ffi::SQLITE_STMTSTATUS_VM_STEP, 1);
            ffi::sqlite3_progress_handler(connection, most, Some(interrupt), ptr::null_mut());
            let row = self.first_row();
            let interrupted = ffi::sqlite3_errcode(connection) == ffi::SQLITE_INTERRUPT;
            ffi::sqlite3_progress_handler(connection, 0, None, ptr::null_mut());
            if interrupted { Ok(false) } else { row.map(|_| true) }
        }
    }

    /// Runs a statement whose one parameter is a blob.
    pub fn run_with(&mut self, blob: &[u8]) -> Result<()> {
        let length = blob.len().try_into()?;
        // SAFETY: the blob is unbound again before its borrow ends.
        unsafe {
            let bound = ffi::sqlite3_bind_blob(self.raw, 1, blob.as_ptr().cast(), length, ffi::SQLITE_STATIC());
            let outcome = self.connection.check(bound).and_then(|()| self.first_row());
            ffi::sqlite3_clear_bindings(self.raw);
            outcome.map(drop)
        }
    }
}

impl Drop for Statement<'_> {
    fn drop(&mut self) {
        // SAFETY: it is finalized once.
        unsafe { ffi::sqlite3_finalize(self.raw) };
    }
}
