//! Images: functions packed as bytes until they are first used.
//!
//! Most methods of a library never run, and a packed function takes about a tenth of the room. Each is stored as the
//! instance variables that it assigns, and then the function itself.

use std::cell::OnceCell;

use serde::{Deserialize, Serialize};

use crate::{Function, FunctionKind, Op};

/// A nested function, which may still be packed.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Child {
    /// Where the function starts in the image.
    offset: usize,
    /// Empty if it never was packed.
    #[serde(skip)]
    image: &'static [u8],
    #[serde(skip)]
    function: OnceCell<Box<Function>>,
}

impl Child {
    pub fn new(function: Function) -> Self {
        Child { offset: 0, image: &[], function: OnceCell::from(Box::new(function)) }
    }

    #[inline]
    pub fn get(&self) -> &Function {
        self.function.get_or_init(|| Box::new(Function::decode(self.image, self.offset)))
    }

    /// The instance variables that a method and its blocks assign. It stays packed.
    pub fn assigned_fields(&self) -> Vec<&[u8]> {
        if self.image.is_empty() { self.get().assigned_fields() } else { split_entry(self.image, self.offset).0 }
    }

    fn pack(&mut self, image: &mut Vec<u8>) {
        if let Some(mut function) = self.function.take() {
            self.offset = function.encode(image);
        }
    }
}

fn split_entry(image: &[u8], offset: usize) -> (Vec<&[u8]>, &[u8]) {
    postcard::take_from_bytes(&image[offset..]).expect("this build wrote it")
}

fn append(image: &mut Vec<u8>, value: &impl Serialize) {
    *image = postcard::to_extend(value, std::mem::take(image)).expect("every function can be serialised");
}

impl Function {
    fn assigned_fields(&self) -> Vec<&[u8]> {
        let (mut fields, mut functions) = (Vec::new(), vec![self]);
        while let Some(function) = functions.pop() {
            for op in &function.ops {
                if let Op::SetIvar { name, .. } = op {
                    fields.push(function.name_of(*name));
                }
                functions.extend(op.closure().map(|body| function.children[body.0 as usize].get()));
            }
        }
        fields
    }

    /// Moves its descendants to `image`, appends the function itself, and returns its offset there.
    pub fn encode(&mut self, image: &mut Vec<u8>) -> usize {
        let mut fields = Vec::new();
        append(&mut fields, &if self.kind == FunctionKind::Method { self.assigned_fields() } else { Vec::new() });
        for child in &mut self.children {
            child.pack(image);
        }
        let offset = image.len();
        image.append(&mut fields);
        append(image, self);
        offset
    }

    /// The function that [`Function::encode`] put at `offset`.
    pub fn decode(image: &'static [u8], offset: usize) -> Function {
        let mut function: Function = postcard::from_bytes(split_entry(image, offset).1).expect("this build wrote it");
        for child in &mut function.children {
            child.image = image;
        }
        function
    }

    /// Packs each method that it defines, in an image that is never freed, and trims the code around them.
    pub fn pack_methods(&mut self) {
        let (mut image, mut methods, mut functions) = (Vec::new(), Vec::new(), vec![self]);
        while let Some(function) = functions.pop() {
            function.shrink_to_fit();
            for child in &mut function.children {
                if child.get().kind == FunctionKind::Method {
                    child.pack(&mut image);
                    methods.push(child);
                } else {
                    functions.extend(child.function.get_mut().map(|nested| &mut **nested));
                }
            }
        }
        let image: &'static [u8] = Box::leak(image.into_boxed_slice());
        for method in methods {
            method.image = image;
        }
    }

    fn shrink_to_fit(&mut self) {
        self.ops.shrink_to_fit();
        self.positions.shrink_to_fit();
        self.names.shrink_to_fit();
        self.literals.shrink_to_fit();
        self.children.shrink_to_fit();
        self.events.shrink_to_fit();
    }
}
