//! Changing a settings file without touching the rest of its text.

use jsonc_parser::ParseOptions;
use jsonc_parser::cst::{CstArray, CstInputValue, CstNode, CstObject, CstObjectProp, CstRootNode};
use serde_json::{Map, Value};
use similar::Algorithm;

use crate::model::{Explain, Result};

pub(super) fn merged(text: &str, values: &Value) -> Result<String> {
    let root = CstRootNode::parse(text, &ParseOptions::default())?;
    let done = root.object_value_or_create().and_then(|object| merge(&object, values));
    done.context("a value in it is of another type than Claude Code expects")?;
    Ok(root.to_string())
}

fn merge(object: &CstObject, values: &Value) -> Option<()> {
    for (key, value) in values.as_object()? {
        match (value, properties(object, key).pop()) {
            (Value::Object(_), Some(property)) => merge(&property.value()?.as_object()?, value)?,
            (Value::Array(elements), Some(property)) => {
                let list = property.value()?.as_array()?;
                let present: Vec<Value> = serde_json::from_str(&list.to_string()).unwrap_or_default();
                let missing = elements.iter().filter(|element| !present.contains(element));
                missing.for_each(|element| drop(list.append(input(element))));
            }
            (_, Some(property)) => property.set_value(input(value)),
            (_, None) => drop(object.append(key, input(value))),
        }
    }
    Some(())
}

pub(super) fn assigned(text: &str, new: &Value) -> Result<String> {
    let root = CstRootNode::parse(text, &ParseOptions::default())?;
    let is_done = match root.value() {
        Some(node) => assign_within(&node, &serde_json::from_str(text)?, new).is_some(),
        None => false,
    };
    if !is_done {
        root.set_value(input(new));
    }
    Ok(root.to_string())
}

/// Changes what differs inside an object or a list. It gives `None` for a node that has to be replaced whole.
fn assign_within(node: &CstNode, old: &Value, new: &Value) -> Option<()> {
    match (old, new) {
        _ if old == new => {}
        (Value::Object(old), Value::Object(new)) => assign_members(&node.as_object()?, old, new),
        (Value::Array(old), Value::Array(new)) => assign_elements(&node.as_array()?, old, new),
        _ => return None,
    }
    Some(())
}

fn assign_members(object: &CstObject, old: &Map<String, Value>, new: &Map<String, Value>) {
    for key in old.keys().filter(|key| !new.contains_key(*key)) {
        properties(object, key).into_iter().for_each(CstObjectProp::remove);
    }
    for (key, value) in new {
        let Some((property, earlier)) = properties(object, key).pop().zip(old.get(key)) else {
            object.append(key, input(value));
            continue;
        };
        if property.value().and_then(|node| assign_within(&node, earlier, value)).is_none() {
            property.set_value(input(value));
        }
    }
}

fn assign_elements(list: &CstArray, old: &[Value], new: &[Value]) {
    let nodes = list.elements();
    let [old_texts, new_texts] = [old, new].map(|values| values.iter().map(Value::to_string).collect::<Vec<_>>());
    let changes = similar::capture_diff_slices(Algorithm::Myers, &old_texts, &new_texts);
    for (_, from, to) in changes.iter().map(|change| change.as_tag_tuple()) {
        let mut earlier = from.map(|at| (&nodes[at], &old[at]));
        for at in to {
            let Some((node, value)) = earlier.next() else {
                list.insert(at, input(&new[at]));
                continue;
            };
            if assign_within(node, value, &new[at]).is_none() {
                list.insert(at, input(&new[at]));
                node.clone().remove();
            }
        }
        earlier.for_each(|(node, _)| node.clone().remove());
    }
}

/// A key can be given twice, and then the last counts.
fn properties(object: &CstObject, key: &str) -> Vec<CstObjectProp> {
    let name = |property: &CstObjectProp| property.name()?.decoded_value().ok();
    object.properties().into_iter().filter(|property| name(property).as_deref() == Some(key)).collect()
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

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;
    use serde_json::json;

    use super::*;

    /// The values have few keys and numbers, so that two of them have parts in common.
    fn values() -> impl Strategy<Value = Value> {
        let leaves = prop_oneof![Just(Value::Null), (0..3).prop_map(Value::from)];
        leaves.prop_recursive(3, 24, 5, |inner| {
            let objects = prop::collection::btree_map("[a-c]", inner.clone(), 0..3).prop_map(Value::from_iter);
            prop_oneof![objects, prop::collection::vec(inner, 0..5).prop_map(Value::from)]
        })
    }

    proptest! {
        #![proptest_config(ProptestConfig { cases: 2000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

        #[test]
        fn any_value_can_be_assigned_over_any_other(old in values(), new in values()) {
            for text in [format!("{old}"), format!("{old:#}")] {
                prop_assert_eq!(&serde_json::from_str::<Value>(&assigned(&text, &new).unwrap()).unwrap(), &new);
            }
        }
    }

    #[test]
    fn of_a_key_that_is_given_twice_the_last_is_changed() {
        let text = r#"{"a": 1, "a": 2}"#;
        assert_eq!(merged(text, &json!({"a": 3})).unwrap(), r#"{"a": 1, "a": 3}"#);
        assert_eq!(assigned(text, &json!({"a": 3})).unwrap(), r#"{"a": 1, "a": 3}"#);
        assert_eq!(assigned(text, &json!({})).unwrap(), "{}");
    }
}
