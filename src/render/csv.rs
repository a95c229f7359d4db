//! CSV for spreadsheets.
