//! The classes that the VM itself refers to.

use super::{Allocator, ClassData};
use crate::{Class, Kind, ShapeId, Value, Vm};

macro_rules! core_classes {
    (modules { $($module:ident $module_name:literal,)* } classes { $($class:ident $name:literal < $parent:ident,)* }) => {
        #[derive(Clone, Copy)]
        pub struct CoreClasses {
            pub basic_object: Class,
            pub object: Class,
            pub module: Class,
            pub class: Class,
            $(pub $module: Class,)*
            $(pub $class: Class,)*
        }

        impl CoreClasses {
            /// Fills the table until [`Vm::define_core_classes`] runs.
            pub(crate) fn placeholder() -> CoreClasses {
                let none = super::Class(std::ptr::NonNull::dangling());
                CoreClasses { basic_object: none, object: none, module: none, class: none, $($module: none,)* $($class: none,)* }
            }
        }

        fn define_listed(vm: &mut Vm) {
            $(vm.classes.$module = vm.define_module($module_name);)*
            $(vm.classes.$class = vm.define_class($name, vm.classes.$parent);)*
            vm.classes.exception.data().hidden_fields.set(4);
        }
    };
}

core_classes! {
    modules {
        kernel "Kernel",
        comparable "Comparable",
        enumerable "Enumerable",
        warning "Warning",
    }
    classes {
        nil "NilClass" < object,
        true_class "TrueClass" < object,
        false_class "FalseClass" < object,
        numeric "Numeric" < object,
        integer "Integer" < numeric,
        float "Float" < numeric,
        symbol "Symbol" < object,
        string "String" < object,
        array "Array" < object,
        hash "Hash" < object,
        range "Range" < object,
        proc "Proc" < object,
        method "Method" < object,
        unbound_method "UnboundMethod" < object,
        fiber "Fiber" < object,
        exception "Exception" < object,
        fatal "fatal" < exception,
        no_memory_error "NoMemoryError" < exception,
        system_stack_error "SystemStackError" < exception,
        system_exit "SystemExit" < exception,
        script_error "ScriptError" < exception,
        load_error "LoadError" < script_error,
        not_implemented_error "NotImplementedError" < script_error,
        syntax_error "SyntaxError" < script_error,
        standard_error "StandardError" < exception,
        argument_error "ArgumentError" < standard_error,
        uncaught_throw_error "UncaughtThrowError" < argument_error,
        fiber_error "FiberError" < standard_error,
        io_error "IOError" < standard_error,
        index_error "IndexError" < standard_error,
        key_error "KeyError" < index_error,
        stop_iteration "StopIteration" < index_error,
        local_jump_error "LocalJumpError" < standard_error,
        name_error "NameError" < standard_error,
        no_method_error "NoMethodError" < name_error,
        no_matching_pattern_error "NoMatchingPatternError" < standard_error,
        no_matching_pattern_key_error "NoMatchingPatternKeyError" < no_matching_pattern_error,
        range_error "RangeError" < standard_error,
        float_domain_error "FloatDomainError" < range_error,
        runtime_error "RuntimeError" < standard_error,
        frozen_error "FrozenError" < runtime_error,
        type_error "TypeError" < standard_error,
        zero_division_error "ZeroDivisionError" < standard_error,
    }
}

impl Vm {
    pub(crate) fn define_core_classes(&mut self) {
        // The fixed shapes come first so that they get their numbers, and learn their classes below.
        for shape in ShapeId::FIXED {
            self.shapes.add_root(self.classes.object, shape.kind(), 0);
        }
        let mut superclass = None;
        let roots = ["BasicObject", "Object", "Module", "Class"].map(|name| {
            let class = self.make_class(ClassData::default(), superclass);
            superclass = Some(class);
            (name, class)
        });
        let it = &mut self.classes;
        [it.basic_object, it.object, it.module, it.class] = roots.map(|root| root.1);
        for (name, class) in roots {
            self.attach_metaclass(class);
            self.define_constant(self.classes.object, name, class.value());
        }
        self.define_constant(self.classes.basic_object, "BasicObject", self.classes.basic_object.value());
        define_listed(self);
        self.remove_constant(self.classes.object, crate::sym!("fatal"));

        let it = self.classes;
        let owners = [it.nil, it.true_class, it.false_class, it.integer, it.float, it.symbol, it.float, it.integer];
        let owners = owners.into_iter().chain([it.array, it.string, it.hash, it.proc, it.range]);
        for (shape, class) in ShapeId::FIXED.into_iter().zip(owners) {
            self.shapes.set_class(shape, class);
            class.data().instance_shape.set(Some(shape).filter(|shape| shape.kind() != Kind::Immediate));
            class.data().allocator.set(Allocator::Undefined);
        }
        for (class, allocator) in [
            (it.array, Allocator::ARRAY),
            (it.string, Allocator::STRING),
            (it.hash, Allocator::HASH),
            (it.range, Allocator::RANGE),
            (it.method, Allocator::Undefined),
            (it.unbound_method, Allocator::Undefined),
            (it.fiber, Allocator::Undefined),
            (it.module, Allocator::Custom(|vm, class| Ok(vm.new_module(class).value()))),
            (it.class, Allocator::Undefined),
        ] {
            class.data().allocator.set(allocator);
        }
        self.mix_in(it.object, it.kernel, false);
        [it.numeric, it.string, it.symbol].into_iter().for_each(|class| self.mix_in(class, it.comparable, false));
        [it.array, it.hash, it.range].into_iter().for_each(|class| self.mix_in(class, it.enumerable, false));
        self.main = self.new_object(it.object);
        debug_assert!(self.class_of(Value::fixnum(0)) == it.integer);
    }
}
