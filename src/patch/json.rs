//! Adding to a settings file without touching its layout.

use jsonc_parser::ParseOptions;
use jsonc_parser::cst::{CstInputValue, CstObject, CstRootNode};
use serde_json::Value;

use crate::model::{Explain, Result};

pub(super) fn merged(text: &str, values: &Value) -> Result<String> {
    let root = CstRootNode::parse(text, &ParseOptions::default())?;
    let done = root.object_value_or_create().and_then(|object| merge(&object, values));
    done.context("a value in it is of another type than Claude Code expects")?;
    Ok(root.to_string())
}

fn merge(object: &CstObject, values: &Value) -> Option<()> {
    for (key, value) in values.as_object()? {
        match (value, object.get(key)) {
            (Value::Object(_), Some(_)) => merge(&object.object_value(key)?, value)?,
            (Value::Array(elements), Some(_)) => {
                let list = object.array_value(key)?;
                elements.iter().for_each(|element| drop(list.append(input(element))));
            }
            (_, Some(property)) => property.set_value(input(value)),
            (_, None) => drop(object.append(key, input(value))),
        }
    }
    Some(())
}

fn input(value: &Value) -> CstInputValue {
    match value {
        Value::Null => CstInputValue::Null,
        Value::Bool(switch) => CstInputValue::Bool(*switch),
        Value::Number(number) => CstInputValue::Number(number.to_string()),
        Value::String(text) => CstInputValue::String(text.clone()),
        Value::Array(elements) => CstInputValue::Array(elements.iter().map(input).collect()),
        Value::Object(members) => {
            CstInputValue::Object(members.iter().map(|(key, value)| (key.clone(), input(value))).collect())
        }
    }
}
