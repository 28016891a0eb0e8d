//! Boolean formulas, in which equal parts are one node, and the solver that satisfies them.

use std::time::Instant;

pub use batsat::Lit;
use batsat::{BasicSolver, SolverInterface, lbool};
use rustc_hash::{FxHashMap, FxHashSet};

pub struct Circuit {
    solver: BasicSolver,
    pub yes: Lit,
    gates: FxHashMap<Vec<Lit>, Lit>,
    /// By variable: the inputs of an *and* gate, or none for a free one.
    inputs: Vec<Vec<Lit>>,
}

impl Circuit {
    pub fn new(due: Instant) -> Self {
        let mut solver = BasicSolver::default();
        solver.cb_mut().set_stop(move || Instant::now() > due);
        let yes = Lit::new(solver.new_var_default(), true);
        solver.add_clause_reuse(&mut vec![yes]);
        Self { solver, yes, gates: FxHashMap::default(), inputs: vec![Vec::new()] }
    }

    pub fn constant(&self, value: bool) -> Lit {
        if value { self.yes } else { !self.yes }
    }

    /// A free variable, which is false unless it must be true.
    pub fn free(&mut self) -> Lit {
        self.inputs.push(Vec::new());
        Lit::new(self.solver.new_var(lbool::FALSE, true), true)
    }

    pub fn all(&mut self, parts: impl IntoIterator<Item = Lit>) -> Lit {
        let mut parts: Vec<_> = parts.into_iter().filter(|part| *part != self.yes).collect();
        parts.sort_unstable();
        parts.dedup();
        if parts.contains(&!self.yes) || parts.windows(2).any(|pair| pair[0] == !pair[1]) {
            return !self.yes;
        }
        if let [] | [_] = parts[..] {
            return parts.first().copied().unwrap_or(self.yes);
        }
        if let Some(gate) = self.gates.get(&parts) {
            return *gate;
        }
        let gate = Lit::new(self.solver.new_var(lbool::UNDEF, false), true);
        parts.iter().for_each(|part| self.forbid([gate, !*part]));
        self.forbid(parts.iter().copied().chain([!gate]));
        self.inputs.push(parts.clone());
        self.gates.insert(parts, gate);
        gate
    }

    pub fn any(&mut self, parts: impl IntoIterator<Item = Lit>) -> Lit {
        !self.all(parts.into_iter().map(|part| !part))
    }

    /// `then` where `test` holds, and elsewhere `otherwise`.
    pub fn choose(&mut self, test: Lit, then: Lit, otherwise: Lit) -> Lit {
        if then == otherwise {
            return then;
        }
        if then == self.yes {
            return self.any([test, otherwise]);
        }
        let parts = [self.all([test, then]), self.all([!test, otherwise])];
        self.any(parts)
    }

    /// Rules out that all of `parts` hold at once.
    pub fn forbid(&mut self, parts: impl IntoIterator<Item = Lit>) {
        self.solver.add_clause_reuse(&mut parts.into_iter().map(|part| !part).collect());
    }

    /// Whether all of `goals` can hold; `None` if time ran out.
    pub fn solve(&mut self, goals: &[Lit]) -> Option<bool> {
        let result = self.solver.solve_limited(goals);
        (result != lbool::UNDEF).then_some(result == lbool::TRUE)
    }

    /// Whether `part` holds in the last solution.
    pub fn holds(&self, part: Lit) -> bool {
        self.solver.value_lit(part) == lbool::TRUE
    }

    /// Free variables, as the last solution has them, that are enough to make `goal` hold. As few
    /// as may be are true.
    pub fn reasons(&self, goal: Lit) -> Vec<Lit> {
        let index = |part: &Lit| part.var().idx() as usize;
        let mut costs: Vec<u32> = Vec::with_capacity(self.inputs.len());
        for (inputs, value) in self.inputs.iter().zip(self.solver.get_model()) {
            let of_false = inputs.iter().filter(|it| !self.holds(**it)).map(|it| costs[index(it)]);
            costs.push(match (inputs.is_empty(), *value == lbool::TRUE) {
                (true, is_true) => is_true.into(),
                (false, true) => {
                    inputs.iter().map(|it| costs[index(it)]).fold(0, u32::saturating_add)
                }
                (false, false) => of_false.min().unwrap_or(0),
            });
        }
        let (mut seen, mut pending) = (FxHashSet::from_iter([self.yes]), vec![goal]);
        let mut reasons = Vec::new();
        while let Some(part) = pending.pop() {
            match &self.inputs[index(&part)] {
                _ if !seen.insert(part) => {}
                inputs if inputs.is_empty() => reasons.push(part),
                inputs if part.sign() => pending.extend(inputs),
                inputs => {
                    let failing = inputs.iter().map(|it| !*it).filter(|it| self.holds(*it));
                    pending.extend(failing.min_by_key(|it| (!seen.contains(it), costs[index(it)])));
                }
            }
        }
        reasons.sort_unstable();
        reasons
    }
}
