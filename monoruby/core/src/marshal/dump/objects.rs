//! Dumping each kind of object.

use monoruby_vm::{Array, Class, FromValue, Hash, Kind, RString, Result, Symbol, Value, Vm, sym};
use smallvec::SmallVec;

use super::{Dumper, Limit, Pairs};
use crate::collections::{record_members, set_table_of};
use crate::marshal::classes::{Layout, call_as, core_class_of, exception_details};
use crate::marshal::tag;
use crate::marshal::variables::variables_of;
use crate::text::support::to_encoding;

impl Dumper {
    pub(super) fn object(&mut self, vm: &mut Vm, object: Value, limit: Limit) -> Result<()> {
        if !self.hookless.contains(&object.shape()) {
            if vm.responds_to(object, sym!("marshal_dump"), true)? {
                return self.by_marshal_dump(vm, object, limit);
            }
            if vm.responds_to(object, sym!("_dump"), true)? {
                return self.by_dump(vm, object, limit);
            }
            let is_builtin = |name| vm.method_of(object, name).is_none_or(|method| method.is_builtin());
            if [sym!("respond_to?"), sym!("respond_to_missing?")].into_iter().all(is_builtin) {
                self.hookless.insert(object.shape());
            }
        }
        let pairs = Pairs { state: &[], holder: object, variables: &variables_of(vm, object) };
        if let Some(string) = object.as_string() {
            self.string(vm, string, pairs, limit)
        } else if let Some(array) = object.as_array() {
            self.with_pairs(vm, pairs, limit, |this, vm| this.array(vm, array, limit))
        } else if let Some(hash) = object.as_hash() {
            self.hash(vm, hash, pairs, limit)
        } else if let Some(range) = object.as_range() {
            let ends = [(sym!("begin"), range.first()), (sym!("end"), range.last())];
            let state = &[(sym!("excl"), range.excludes_end().into()), ends[0], ends[1]];
            self.plain(vm, Pairs { state, ..pairs }, limit)
        } else if let Some(module) = object.as_class() {
            self.module(vm, module)
        } else if object.kind() == Kind::Object {
            self.by_layout(vm, pairs, limit)
        } else {
            self.native(vm, pairs, limit)
        }
    }

    /// The hook may define others.
    fn call_hook(&mut self, vm: &mut Vm, object: Value, name: Symbol, arguments: &[Value]) -> Result<Value> {
        self.hookless.clear();
        vm.send(object, name, arguments)
    }

    fn by_marshal_dump(&mut self, vm: &mut Vm, object: Value, limit: Limit) -> Result<()> {
        let contents = self.call_hook(vm, object, sym!("marshal_dump"), &[])?;
        self.named(vm, tag::BY_MARSHAL_DUMP, vm.real_class_of(object))?;
        self.value(vm, contents, limit)
    }

    /// The object takes its number after the variables of its string do.
    fn by_dump(&mut self, vm: &mut Vm, object: Value, limit: Limit) -> Result<()> {
        self.objects.remove(vm, object)?;
        self.next_number -= 1;
        let depth = vm.integer(limit);
        let contents = self.call_hook(vm, object, sym!("_dump"), &[depth])?;
        let string = contents.as_string().ok_or_else(|| vm.type_error("_dump() must return string"))?;
        let mark = self.encoding_mark(vm, string.encoding())?;
        let pairs = Pairs { state: mark.as_slice(), holder: contents, variables: &variables_of(vm, contents) };
        self.with_pairs(vm, pairs, limit, |this, vm| {
            this.named(vm, tag::BY_DUMP, vm.real_class_of(object))?;
            this.string_bytes(vm, string)
        })?;
        self.next_number += 1;
        self.objects.insert(vm, object, Value::fixnum(self.next_number - 1)).map(drop)
    }

    fn module(&mut self, vm: &mut Vm, module: Class) -> Result<()> {
        if module.is_singleton() {
            return Err(vm.type_error("singleton class can't be dumped"));
        }
        let path = self.path(vm, module)?;
        self.spelling(vm, if module.is_module() { tag::MODULE } else { tag::CLASS }, path)
    }

    fn string(&mut self, vm: &mut Vm, string: RString, pairs: Pairs, limit: Limit) -> Result<()> {
        let mark = self.encoding_mark(vm, string.encoding())?;
        self.with_pairs(vm, Pairs { state: mark.as_slice(), ..pairs }, limit, |this, vm| {
            this.builtin_header(vm, string.value(), vm.classes.string)?;
            this.byte(vm, tag::STRING)?;
            this.string_bytes(vm, string)
        })
    }

    fn array(&mut self, vm: &mut Vm, array: Array, limit: Limit) -> Result<()> {
        self.builtin_header(vm, array.value(), vm.classes.array)?;
        let length = array.len();
        self.tagged(vm, tag::ARRAY, length as i64)?;
        for element in array.iter() {
            self.value(vm, element, limit)?;
            if array.len() != length {
                return Err(vm.runtime_error("array modified during dump"));
            }
        }
        Ok(())
    }

    fn hash(&mut self, vm: &mut Vm, hash: Hash, pairs: Pairs, limit: Limit) -> Result<()> {
        if hash.default_proc().is_some() {
            return Err(vm.type_error("can't dump hash with default proc"));
        }
        let mark = hash.is_ruby2_keywords().then(|| (sym!("K"), Value::TRUE));
        self.with_pairs(vm, Pairs { state: mark.as_slice(), ..pairs }, limit, |this, vm| {
            this.builtin_header(vm, hash.value(), vm.classes.hash)?;
            if hash.compares_by_identity() {
                this.named(vm, tag::SUBCLASS, vm.classes.hash)?;
            }
            let default = hash.default_value().non_nil();
            this.tagged(vm, if default.is_some() { tag::HASH_WITH_DEFAULT } else { tag::HASH }, hash.len() as i64)?;
            crate::collections::locked(vm, hash, |vm| this.entries(vm, hash, limit))?;
            default.map_or(Ok(()), |default| this.value(vm, default, limit))
        })
    }

    fn entries(&mut self, vm: &mut Vm, hash: Hash, limit: Limit) -> Result<()> {
        let mut unwritten = hash.len();
        for (key, value) in hash.iter() {
            self.value(vm, key, limit)?;
            self.value(vm, value, limit)?;
            unwritten -= 1;
        }
        if unwritten == 0 { Ok(()) } else { Err(vm.runtime_error("hash modified during dump")) }
    }

    fn plain(&mut self, vm: &mut Vm, pairs: Pairs, limit: Limit) -> Result<()> {
        self.header(vm, tag::OBJECT, pairs.holder)?;
        self.pairs(vm, pairs, limit)
    }

    fn by_layout(&mut self, vm: &mut Vm, pairs: Pairs, limit: Limit) -> Result<()> {
        let object = pairs.holder;
        match self.layouts.of(vm.class_of(object)) {
            Layout::Plain => self.plain(vm, pairs, limit),
            Layout::Record => self.with_pairs(vm, pairs, limit, |this, vm| this.record(vm, object, limit)),
            Layout::Exception => self.exception(vm, pairs, limit),
            Layout::Set => {
                let elements = set_table_of(vm, object)?.copy(vm)?;
                elements.set_default(vm, Value::FALSE, false);
                self.plain(vm, Pairs { state: &[(sym!("@hash"), elements.value())], ..pairs }, limit)
            }
            Layout::ChildStatus => {
                let (status, process) = (vm.send(object, sym!("to_i"), &[])?, vm.send(object, sym!("pid"), &[])?);
                self.plain(vm, Pairs { state: &[(sym!("status"), status), (sym!("pid"), process)], ..pairs }, limit)
            }
            Layout::Opaque => self.native(vm, pairs, limit),
        }
    }

    fn record(&mut self, vm: &mut Vm, record: Value, limit: Limit) -> Result<()> {
        self.header(vm, tag::STRUCT, record)?;
        let members = record_members(vm, record)?;
        self.long(vm, members.len() as i64)?;
        members.iter().try_for_each(|member| {
            let value = vm.ivar(record, member.field).unwrap_or_default();
            self.symbol(vm, member.name)?;
            self.value(vm, value, limit)
        })
    }

    #[inline(never)]
    fn exception(&mut self, vm: &mut Vm, pairs: Pairs, limit: Limit) -> Result<()> {
        let error = pairs.holder;
        // There is room for every detail, so that the values stay on the stack.
        let mut state = SmallVec::<[_; 16]>::new();
        state.push((sym!("mesg"), vm.ivar(error, sym!("%message")).unwrap_or_default()));
        state.push((sym!("bt"), call_as(vm, vm.classes.exception, sym!("backtrace"), error, &[])?));
        for (name, field) in exception_details() {
            // Whatever lacked a name need not be something that can be dumped.
            if name != sym!("receiver") || !vm.is_a(error, vm.classes.name_error) {
                state.extend(vm.ivar(error, field).and_then(Value::non_nil).map(|value| (name, value)));
            }
        }
        self.plain(vm, Pairs { state: &state, ..pairs }, limit)
    }

    fn native(&mut self, vm: &mut Vm, pairs: Pairs, limit: Limit) -> Result<()> {
        let object = pairs.holder;
        if let Some(class) = core_class_of(vm, object, "Regexp") {
            return self.regexp(vm, class, pairs, limit);
        }
        for (class, complaint) in [("IO", "instance of IO needed"), ("MatchData", "can't dump MatchData")] {
            if core_class_of(vm, object, class).is_some() {
                return Err(vm.type_error(complaint));
            }
        }
        if !vm.responds_to(object, sym!("_dump_data"), true)? {
            return Err(vm.type_error(format!("no _dump_data is defined for class {}", vm.class_name_of(object))));
        }
        let contents = self.call_hook(vm, object, sym!("_dump_data"), &[])?;
        self.with_pairs(vm, pairs, limit, |this, vm| {
            this.header(vm, tag::BY_DUMP_DATA, object)?;
            this.value(vm, contents, limit)
        })
    }

    fn regexp(&mut self, vm: &mut Vm, class: Class, pairs: Pairs, limit: Limit) -> Result<()> {
        let ask = |vm: &mut Vm, name| call_as(vm, class, name, pairs.holder, &[]);
        let source = ask(vm, sym!("source")).and_then(|source| RString::from_value(vm, source))?;
        let options = ask(vm, sym!("options")).and_then(|options| i64::from_value(vm, options))?;
        let encoding = ask(vm, sym!("encoding")).and_then(|encoding| to_encoding(vm, encoding))?;
        let mark = self.encoding_mark(vm, encoding)?;
        self.with_pairs(vm, Pairs { state: mark.as_slice(), ..pairs }, limit, |this, vm| {
            this.builtin_header(vm, pairs.holder, class)?;
            this.byte(vm, tag::REGEXP)?;
            this.string_bytes(vm, source)?;
            this.byte(vm, options as u8)
        })
    }
}
