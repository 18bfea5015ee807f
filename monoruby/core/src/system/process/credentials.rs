//! A process's users and groups. `startup/deferred/credentials.rb` builds Process::Sys, UID and GID on this.

use monoruby_vm::{Array, FromValue, NativeData, RString, Result, Value, Vm, primitive, ruby_method};

use crate::system::errno::OrRaise;
use crate::system::os::{Int, c_string, checked, os_string};

/// The most supplementary groups that Linux allows.
const GROUP_LIMIT: i32 = 65536;

/// The id that an Integer or a name stands for. -1 means "unchanged" to the calls that take one.
fn id_of(vm: &mut Vm, value: Value, is_group: bool) -> Result<u32> {
    let name = if value.is_integer() { None } else { vm.try_convert(value, monoruby_vm::Conversion::TO_STR)? };
    let Some(name) = name else {
        let number = i64::from_value(vm, value)?;
        let id = u32::try_from(number).or(i32::try_from(number).map(|it| it as u32));
        return id.map_err(|_| vm.range_error(format!("integer {number} too big to convert to 'unsigned int'")));
    };
    let text = c_string(os_string(name, vm)).map_err(|_| vm.argument_error("string contains null byte"))?;
    // SAFETY: the name is a C string, and the entry is read before any other lookup.
    let id = unsafe {
        match is_group {
            true => libc::getgrnam(text.as_ptr()).as_ref().map(|it| it.gr_gid),
            false => libc::getpwnam(text.as_ptr()).as_ref().map(|it| it.pw_uid),
        }
    };
    let kind = if is_group { "group" } else { "user" };
    id.ok_or_else(|| vm.argument_error(format!("can't find {kind} for {}", name.to_string_lossy())))
}

#[primitive]
fn process_id_of(vm: &mut Vm, value: Value, is_group: bool) -> Result<i64> {
    id_of(vm, value, is_group).map(i64::from)
}

/// The real, effective and saved ids.
#[primitive]
fn process_ids(vm: &mut Vm, is_group: bool) -> Array {
    let [mut real, mut effective, mut saved] = [0; 3];
    let get = if is_group { libc::getresgid } else { libc::getresuid };
    // SAFETY: the call fills in three ids.
    unsafe { get(&mut real, &mut effective, &mut saved) };
    Array::of(vm, [real, effective, saved].map(|id| Value::fixnum(id.into())))
}

/// Calls `setuid`, `setreuid` or `setresuid`, or the same for groups, by the number of ids.
#[primitive]
fn process_set_ids(vm: &mut Vm, is_group: bool, ids: &[Value]) -> Result<()> {
    let ids = ids.iter().map(|&id| id_of(vm, id, is_group)).collect::<Result<Vec<_>>>()?;
    // SAFETY: none takes a pointer.
    let result = unsafe {
        match (is_group, &ids[..]) {
            (false, &[id]) => libc::setuid(id),
            (true, &[id]) => libc::setgid(id),
            (false, &[real, effective]) => libc::setreuid(real, effective),
            (true, &[real, effective]) => libc::setregid(real, effective),
            (false, &[real, effective, saved]) => libc::setresuid(real, effective, saved),
            (true, &[real, effective, saved]) => libc::setresgid(real, effective, saved),
            _ => return vm.check_arity(ids.len(), 1, Some(3)),
        }
    };
    checked(result).map(drop).or_raise(vm)
}

pub(in crate::system) fn effective_user() -> u32 {
    // SAFETY: it takes nothing and cannot fail.
    unsafe { libc::geteuid() }
}

fn supplementary_groups() -> Vec<u32> {
    // SAFETY: the first call only counts, and the second is told the buffer's length.
    unsafe {
        let mut groups = vec![0; libc::getgroups(0, std::ptr::null_mut()).max(0) as usize];
        let count = libc::getgroups(groups.len() as i32, groups.as_mut_ptr());
        groups.truncate(count.max(0) as usize);
        groups
    }
}

pub(in crate::system) fn is_in_group(group: u32) -> bool {
    // SAFETY: it takes nothing and cannot fail.
    group == unsafe { libc::getegid() } || supplementary_groups().contains(&group)
}

#[ruby_method("Process", "groups", module_function)]
fn groups(vm: &mut Vm, _this: Value) -> Result<Array> {
    let groups = supplementary_groups();
    Array::from_fn(vm, groups.len(), |index| Value::fixnum(groups[index].into()))
}

#[ruby_method("Process", "groups=", module_function)]
fn set_groups(vm: &mut Vm, this: Value, list: Value) -> Result<Array> {
    let list = list.as_array().ok_or_else(|| vm.wrong_type_error(list, "Array"))?;
    let most = most_groups(vm, this);
    if list.len() as i64 > most {
        return Err(vm.argument_error(format!("too many groups, {most} max")));
    }
    let ids = list.iter().map(|group| id_of(vm, group, true)).collect::<Result<Vec<_>>>()?;
    // SAFETY: the pointer and the length are a slice's.
    checked(unsafe { libc::setgroups(ids.len(), ids.as_ptr()) }).or_raise(vm)?;
    groups(vm, this)
}

#[ruby_method("Process", "initgroups", module_function)]
fn initialize_groups(vm: &mut Vm, this: Value, user: RString, group: Value) -> Result<Array> {
    let user = c_string(os_string(user, vm)).map_err(|_| vm.argument_error("string contains null byte"))?;
    let group = id_of(vm, group, true)?;
    // SAFETY: the name is a C string.
    checked(unsafe { libc::initgroups(user.as_ptr(), group) }).or_raise(vm)?;
    groups(vm, this)
}

#[derive(Default)]
struct MostGroups(Option<i32>);

impl NativeData for MostGroups {}

#[ruby_method("Process", "maxgroups", module_function)]
fn most_groups(vm: &mut Vm, _this: Value) -> i64 {
    vm.state::<MostGroups>().0.unwrap_or(GROUP_LIMIT).into()
}

#[ruby_method("Process", "maxgroups=", module_function)]
fn set_most_groups(vm: &mut Vm, this: Value, count: Int) -> Result<i64> {
    if count.0 <= 0 {
        return Err(vm.argument_error(format!("maxgroups {} should be positive", count.0)));
    }
    vm.state::<MostGroups>().0 = Some(count.0.min(GROUP_LIMIT));
    Ok(most_groups(vm, this))
}
