//! Executable memory, and the jump into it. All of this engine's unsafe code is here.
//!
//! It rests on what the interpreter's does (see `interpreter/cursor.rs`), and on `translate` doing to
//! memory only what the dispatch loop would. Cranelift's module writes each page first, and then makes it
//! executable and no longer writable.
#![allow(unsafe_code)]

use std::mem::ManuallyDrop;

use cranelift_codegen::Context;
use cranelift_codegen::ir::Function;
use cranelift_codegen::isa::TargetFrontendConfig;
use cranelift_codegen::settings::{self, Configurable};
use cranelift_jit::{JITBuilder, JITModule};
use cranelift_module::Module;

use super::state::{Exit, INTERPRET, SLOW, State};
use super::translate;
use crate::bytecode::{Address, Bytecode};
use crate::runtime::{Position, Runtime};
use crate::value::Value;

/// Takes the state and a region's code, and gives the code of an [`Exit`].
type Gate = unsafe extern "C" fn(*mut State, usize) -> i64;

/// The native code for one program, which must be given to every call.
pub struct Executable {
    module: ManuallyDrop<JITModule>,
    /// Kept for its memory.
    context: Context,
    gate: usize,
    /// For each address, the code of the region that starts there, or 0.
    regions: Vec<usize>,
    has_failed: bool,
}

impl Executable {
    /// None if this machine cannot run native code. With `verifies`, Cranelift checks all that it is given.
    pub fn new(code: &Bytecode, verifies: bool) -> Option<Self> {
        let mut flags = settings::builder();
        let verifies = if verifies { "true" } else { "false" };
        // Tail calls need frame pointers.
        let wanted = [
            ("opt_level", "speed"),
            ("preserve_frame_pointers", "true"),
            ("unwind_info", "false"),
            ("enable_verifier", verifies),
        ];
        wanted.into_iter().try_for_each(|(name, value)| flags.set(name, value)).ok()?;
        let processor = cranelift_native::builder().ok()?.finish(settings::Flags::new(flags)).ok()?;
        let module =
            JITModule::new(JITBuilder::with_isa(processor, cranelift_module::default_libcall_names()));
        let regions = vec![0; code.instructions.len()];
        let mut this = Self {
            module: ManuallyDrop::new(module),
            context: Context::new(),
            gate: 0,
            regions,
            has_failed: false,
        };
        this.gate = this.define(translate::gate)?;
        Some(this)
    }

    pub fn has(&self, address: Address) -> bool {
        self.regions[address as usize] != 0
    }

    pub fn region_count(&self) -> usize {
        self.regions.iter().filter(|&&code| code != 0).count()
    }

    /// Whether the system has refused memory for a region.
    pub fn has_failed(&self) -> bool {
        self.has_failed
    }

    /// Says how many instructions the region has.
    #[cold]
    pub fn compile(&mut self, code: &Bytecode, start: Address) -> usize {
        let mut size = 0;
        match self.define(|function, target| size = translate::region(function, target, code, start)) {
            Some(region) => self.regions[start as usize] = region,
            None => self.has_failed = true,
        }
        size
    }

    fn define(&mut self, write: impl FnOnce(&mut Function, TargetFrontendConfig)) -> Option<usize> {
        self.context.clear();
        write(&mut self.context.func, self.module.target_config());
        let id = self.module.declare_anonymous_function(&self.context.func.signature).ok()?;
        let defined = self.module.define_function(id, &mut self.context);
        debug_assert!(!matches!(defined, Err(cranelift_module::ModuleError::Compilation(_))), "{defined:?}");
        defined.ok()?;
        self.module.finalize_definitions().ok()?;
        Some(self.module.get_finalized_function(id) as usize)
    }

    /// Runs from `position` for as long as there is native code, and moves `position` to where it stops.
    #[inline]
    pub fn run(&self, runtime: &mut Runtime, code: &Bytecode, position: &mut Position) -> Exit {
        let region = self.regions[position.address as usize];
        if region == 0 {
            return Exit::Uncompiled(Value::ZERO);
        }
        let mut state = self.open(runtime, code, *position);
        // SAFETY: `gate` was compiled with this signature, and the state points into `runtime`, which nothing
        // else touches meanwhile. Native code stays within the ends that the state gives it.
        let exit = unsafe { std::mem::transmute::<usize, Gate>(self.gate)(&mut state, region) };
        *position = close(&state, runtime);
        match exit {
            SLOW => Exit::Slow,
            INTERPRET => Exit::Interpret,
            _ => Exit::Uncompiled(state.result),
        }
    }

    #[inline]
    fn open(&self, runtime: &mut Runtime, code: &Bytecode, position: Position) -> State {
        let Runtime { heap, stack, choices, trail, thresholds, .. } = runtime;
        assert!(!choices.is_empty() && position.frame as usize + code.largest_frame <= stack.len());
        let (stack_start, oldest_choice) = (stack.as_mut_ptr(), choices.as_mut_ptr());
        State {
            frame: stack_start.wrapping_add(position.frame as usize),
            fuel: runtime.meter.fuel,
            address: 0,
            result: Value::ZERO,
            regions: self.regions.as_ptr(),
            starts: code.starts.as_ptr(),
            globals: runtime.globals.as_mut_ptr(),
            stack: stack_start,
            last_frame: stack.len() - code.largest_frame,
            heap_top: heap.top(),
            heap_end: thresholds.heap.min(heap.words.capacity()),
            heap: heap.words.as_mut_ptr(),
            floor: runtime.floor,
            young: runtime.generations.young,
            oldest_choice,
            newest_choice: oldest_choice.wrapping_add(choices.len() - 1),
            last_choice: oldest_choice.wrapping_add(thresholds.choices.clamp(1, choices.capacity()) - 1),
            choices_made: runtime.choices_made,
            trail_top: trail.len(),
            trail_end: thresholds.trail.min(trail.capacity()),
            trail: trail.as_mut_ptr(),
            failed_frame: std::ptr::null_mut(),
            failed_address: 0,
        }
    }
}

/// Writes the state back, and says where the machine stands.
#[inline]
fn close(state: &State, runtime: &mut Runtime) -> Position {
    let position = |frame: *mut Value, address: usize| Position {
        frame: ((frame.addr() - state.stack.addr()) / size_of::<Value>()) as u32,
        address: address as Address,
    };
    (runtime.meter.fuel, runtime.floor, runtime.choices_made) = (state.fuel, state.floor, state.choices_made);
    if !state.failed_frame.is_null() {
        runtime.last_failure = position(state.failed_frame, state.failed_address);
    }
    // SAFETY: each length is within its capacity, and all below it has been written.
    unsafe {
        runtime.heap.words.set_len(state.heap_top);
        runtime.trail.set_len(state.trail_top);
        runtime.choices.set_len(state.newest_choice.offset_from_unsigned(state.oldest_choice) + 1);
    }
    position(state.frame, state.address)
}

impl Drop for Executable {
    fn drop(&mut self) {
        // SAFETY: the only pointers to the code are this value's own, and the module is not used again.
        unsafe { ManuallyDrop::take(&mut self.module).free_memory() }
    }
}
