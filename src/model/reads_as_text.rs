//! What the types of finished text have in common.

/// Lets a type with `as_str` be read, printed and serialised as the text that it is. Nothing here makes one.
macro_rules! reads_as_text {
    ($kind:ident $(<$role:ident>)?) => {
        impl$(<$role>)? std::ops::Deref for $kind$(<$role>)? {
            type Target = str;

            fn deref(&self) -> &str {
                self.as_str()
            }
        }

        impl$(<$role>)? AsRef<str> for $kind$(<$role>)? {
            fn as_ref(&self) -> &str {
                self.as_str()
            }
        }

        impl$(<$role>)? std::fmt::Display for $kind$(<$role>)? {
            fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
                self.as_str().fmt(out)
            }
        }

        impl$(<$role>)? serde::Serialize for $kind$(<$role>)? {
            fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                serializer.serialize_str(self.as_str())
            }
        }

        impl$(<$role>)? schemars::JsonSchema for $kind$(<$role>)? {
            fn inline_schema() -> bool {
                true
            }

            fn schema_name() -> std::borrow::Cow<'static, str> {
                String::schema_name()
            }

            fn json_schema(generator: &mut schemars::SchemaGenerator) -> schemars::Schema {
                String::json_schema(generator)
            }
        }
    };
}
