//! The types of comparisons and arithmetic.

use super::compile::Compiler;
use super::functions::Function;
use super::syntax::{Ast, Relation};
use super::{Arith, Cmp, Expr, Op};
use crate::base::{Type, Value};

fn is_numeric(ty: &Type) -> bool {
    matches!(ty, Type::Number | Type::Bool)
}

impl Compiler<'_> {
    pub(super) fn relations(&mut self, first: &Ast, rest: &[(Relation, Ast)]) -> Expr {
        let (mut left, mut left_ast, mut links) = (self.compile(first), first, Vec::new());
        for (relation, ast) in rest {
            let right = self.compile(ast);
            // The middle of a chain is used twice.
            let copied = if links.len() + 1 < rest.len() { right.size() } else { 0 };
            let next = if copied > 0 { self.bounded(right.clone(), copied, &ast.span) } else { Expr::unknown() };
            links.push(match relation {
                Relation::Compare(cmp) => self.comparison(*cmp, left, left_ast, right, ast),
                Relation::In => self.membership(left, left_ast, right, ast),
                Relation::NotIn => Expr::new(Op::Not, vec![self.membership(left, left_ast, right, ast)], Type::Bool),
            });
            (left, left_ast) = (next, ast);
        }
        if links.len() == 1 { links.remove(0) } else { Expr::new(Op::And, links, Type::Bool) }
    }

    fn comparison(&mut self, cmp: Cmp, left: Expr, left_ast: &Ast, right: Expr, right_ast: &Ast) -> Expr {
        let right =
            if is_numeric(&left.ty) && is_numeric(&right.ty) { right } else { self.fit(right, right_ast, &left.ty) };
        if !matches!(cmp, Cmp::Eq | Cmp::Ne) && matches!(left.ty, Type::Entity | Type::Position | Type::List(_)) {
            self.mismatch(left_ast, "a number or text", &left.ty)
                .hint("only numbers and text have an order: compare an attribute or a length");
        }
        Expr::new(Op::Compare(cmp), vec![left, right], Type::Bool)
    }

    fn membership(&mut self, item: Expr, item_ast: &Ast, list: Expr, list_ast: &Ast) -> Expr {
        if list.ty == Type::Text {
            return Function::named("in text").applied(vec![self.fit(item, item_ast, &Type::Text), list]);
        }
        let list = self.fit(list, list_ast, &Type::list(Type::Unknown));
        let item = if let Type::List(ty) = &list.ty { self.fit(item, item_ast, ty) } else { item };
        Expr::new(Op::In, vec![item, list], Type::Bool)
    }

    pub(super) fn arithmetic(&mut self, first: &Ast, rest: &[(Arith, Ast)]) -> Expr {
        let start = self.compile(first);
        rest.iter().fold(start, |left, (operator, ast)| {
            let combined = self.operation(*operator, left, first, ast);
            self.bounded(combined, 1, &ast.span)
        })
    }

    pub(super) fn operation(&mut self, operator: Arith, left: Expr, left_ast: &Ast, right: &Ast) -> Expr {
        if operator == Arith::Add && matches!(left.ty, Type::Text | Type::List(_)) {
            let right = self.typed(right, &left.ty);
            let ty = left.ty.unify(&right.ty).unwrap_or(Type::Unknown);
            return Expr::new(Op::Call(Function::named("+")), vec![left, right], ty);
        }
        if left.ty == Type::Unknown {
            // It may have been meant as text or a list, so the right side is not held to a type.
            return Expr::new(Op::Arith(operator), vec![left, self.compile(right)], Type::Unknown);
        }
        let (left, right) = (self.fit(left, left_ast, &Type::Number), self.typed(right, &Type::Number));
        match (left.as_constant(), right.as_constant()) {
            (Some(x), Some(y)) => Expr::constant(Value::Number(operator.apply(x.number(), y.number()))),
            _ => Expr::new(Op::Arith(operator), vec![left, right], Type::Number),
        }
    }
}
