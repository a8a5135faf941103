import numpy as np, os
from .structured_features import *
from .gp.regression import *
H=dict(fade=1.0,sweeps=3,slotw=1.0,div=10,ncand=64)
class StructuredLearner:
    def __init__(self, s):
        self.s=s; self.n=0; self.data=[]; self.new=[]; self.W=None; self.H=dict(H)
    def encoder(self,v):
        if not hasattr(self,'e'): self.e=self.mk(v.domain,v.actions)
        return self.e
    def mk(self, domain, actions):
        f=StructuredFeatures(domain,actions)
        kinds=[k for k in KINDS if k!='confreq']; self.T=8
        self.kind=np.array([kinds.index(a.kind) if a.kind in kinds else 7 for a in actions.all])
        self.slot=np.array([domain.constraint_slots.index(a.slots[0]) if a.slots else -1 for a in actions.all])
        self.A=len(actions)
        def enc(b,allowed):
            g,S=f(b); m=np.zeros(self.A,bool); m[allowed]=True
            if self.W is None:
                self.dg=len(g); self.d=len(g)+S.shape[1]; self.gram=np.zeros((8,self.d,self.d)); self.old=np.zeros((8,self.d)); self.W=np.zeros((8,self.d)); self.oldg=self.gram.copy()
                s=self.s; self.F=kernel_features(s.shared_deviation**2+s.own_deviation**2*np.eye(8)); self.draw(JointPosterior(self.F,self.gram))
            return g,S*self.H['slotw'],m
        return enc
    def draw(self,J):
        self.D=self.W+self.s.exploration*J.deviations(np.random.default_rng(self.n).standard_normal((self.H['ncand'],8*self.d)))
    def q(self,W,g,S):
        q=(g@W[:,:self.dg].T)[...,self.kind]
        l=(S.reshape(-1,S.shape[-1])@W[:3,self.dg:].T).reshape(*S.shape[:-2],-1)
        q[...,:l.shape[-1]]+=l
        return q
    def scores(self,st,rng,explore):
        return self.q(self.D[int(rng.random()*len(self.D))] if explore else self.W,st[0],st[1])
    def learn(self,states,actions,rewards):
        n=len(actions)
        for t,(st,a,r) in enumerate(zip(states,actions,rewards)):
            x=np.concatenate([st[0],st[1][self.slot[a]]*(self.slot[a]>=0)])
            self.new.append((*st,x,self.kind[a],r,n-1-t))
        self.n+=1
        step=max([k for k in (1,2,5,10,25,50,100) if k<=max(1,self.n/self.H['div'])])
        if self.n%step==0: self.refit()
    def refit(self):
        s=self.s; new=[np.array(c) for c in zip(*self.new)]; self.new=[]; nz=s.sigma**2
        for k in range(8):
            x=new[3][new[4]==k].astype(float); self.gram[k]+=x.T@x/nz
        self.data=[np.concatenate(p) for p in zip(self.data,new)] if self.data else new
        g,S,m,X,K,r,left=self.data
        J=JointPosterior(self.F,self.gram+self.oldg)
        idx=[np.flatnonzero(left==k) for k in range(left.max()+1)]
        O=(K==np.arange(8)[:,None]).astype(np.float32)
        for _ in range(self.H['sweeps']):
            v=np.where(m,self.q(self.W.astype(np.float32),g,S),-np.inf).max(1)+s.prior_mean
            v=v.clip(-25,20)
            y=r.astype(float)
            for i in idx[1:]: y[i]+=s.gamma*((1-s.trace_decay)*v[i+1]+s.trace_decay*y[i+1])
            Y=O*((y-s.prior_mean)/nz).astype(np.float32)
            self.W=J.means(Y@X+self.old)
        self.draw(J)
        cut=len(r)-s.memory
        if cut>0:
            f=self.H['fade']**(cut/s.memory)
            self.old*=f; self.oldg*=f
            self.old+=Y[:,:cut]@X[:cut]
            for k in range(8):
                x=X[:cut][K[:cut]==k].astype(float); G=x.T@x/nz; self.gram[k]-=G; self.oldg[k]+=G
            self.data=[c[cut:] for c in self.data]
class Pool: pass
